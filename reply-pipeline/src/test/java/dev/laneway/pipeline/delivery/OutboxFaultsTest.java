package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.createTarget;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.plugin.channel.Failure;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded random interleavings of streaming, failed calls, failed commits and crashes. */
final class OutboxFaultsTest {
  private static final int SEED_COUNT = Integer.getInteger("outbox.seeds", 20);
  private static final List<String> CHATS = List.of("a", "b");
  private static final List<Failure> FAILURES =
      List.of(
          new Failure.Unavailable(),
          new Failure.Uncertain(),
          new Failure.RateLimited(Duration.ofSeconds(2), false),
          new Failure.RateLimited(Duration.ofSeconds(1), true));

  static IntStream generateSeeds() {
    return IntStream.range(0, SEED_COUNT);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("generateSeeds")
  void randomFaults_eachChatShowsCommittedRepliesInOrder(int seed, @TempDir Path directory) {
    SplittableRandom random = new SplittableRandom(seed);
    Map<String, List<String>> committed = Map.of("a", new ArrayList<>(), "b", new ArrayList<>());
    Map<String, DeliveryService.ReplyStream> streams = new HashMap<>();
    try (OutboxFixture fixture = new OutboxFixture(directory)) {
      fixture.platform.deduplicates = true;
      fixture.platform.faultInjector =
          _ -> random.nextInt(8) == 0 ? FAILURES.get(random.nextInt(FAILURES.size())) : null;
      fixture.commitFails = () -> random.nextInt(12) == 0;

      for (int iteration = 0; iteration < 400; iteration++) {
        String chat = CHATS.get(random.nextInt(CHATS.size()));
        String text = iteration + (random.nextBoolean() ? "" : "|" + iteration + "b");
        Consumer<Transaction> recordCommitted =
            transaction ->
                transaction.afterCommit(
                    () -> committed.get(chat).addAll(List.of(text.split("\\|"))));
        DeliveryService.ReplyStream stream =
            streams.computeIfAbsent(chat, _ -> fixture.outbox.openStream(createTarget(chat)));
        int actionRoll = random.nextInt(100);
        if (actionRoll < 15) {
          stream.append(text);
        } else if (actionRoll < 19) {
          streams.remove(chat);
          fixture.loop.post(recordCommitted.andThen(stream.render(text, List.of())::send));
        } else if (actionRoll < 21) {
          fixture.loop.post(
              recordCommitted.andThen(transaction ->
                  fixture.outbox.send(transaction, createTarget(chat), text, List.of())));
        } else if (actionRoll < 22) {
          streams.remove(chat).discard();
        } else if (actionRoll < 23) {
          streams.clear();
          fixture.nowMillis++;
          fixture.restart();
        } else if (actionRoll < 50 && !fixture.pendingCalls.isEmpty()) {
          (random.nextBoolean()
                  ? fixture.pendingCalls.removeFirst()
                  : fixture.pendingCalls.removeLast())
              .run();
        } else if (actionRoll < 90) {
          fixture.nowMillis += random.nextInt(600);
          fixture.loop.runOnce(TransactionHooks.NONE);
        } else {
          fixture.advanceTime(random.nextInt(3000));
        }
      }

      streams.values().forEach(DeliveryService.ReplyStream::discard);
      fixture.platform.faultInjector = _ -> null;
      fixture.commitFails = () -> false;
      fixture.assertDrains();
      CHATS.forEach(chat ->
          assertThat(fixture.platform.listVisibleTexts(chat))
              .as("seed " + seed)
              .isEqualTo(committed.get(chat)));
    }
  }
}
