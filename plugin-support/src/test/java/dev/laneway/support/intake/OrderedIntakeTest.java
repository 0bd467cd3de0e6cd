package dev.laneway.support.intake;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class OrderedIntakeTest {
  private final BlockingTime time = new BlockingTime();
  private final OrderedIntake intake = new OrderedIntake(time);
  private final List<String> storedTexts = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    intake.close();
  }

  private Step createStoreTask(String text) {
    return () -> completedFuture(storedTexts.add(text));
  }

  private static Step sequenceTasks(Step first, Step subsequent) {
    AtomicBoolean attempted = new AtomicBoolean();
    return () -> (attempted.getAndSet(true) ? subsequent : first).start();
  }

  private static Step createFailingTask(Failure failure) {
    return () -> {
      throw new ChannelException(failure, "scripted");
    };
  }

  @Test
  void submit_failedWrite_blocksOnlyItsStream() {
    intake.submit(
        "a",
        sequenceTasks(
            () -> failedFuture(new IllegalStateException("disk full")), createStoreTask("a1")));
    CompletableFuture<Boolean> second = intake.submit("a", createStoreTask("a2"));
    intake.submit("b", createStoreTask("b1")).join();
    assertThat(second).isNotDone();

    time.releaseOneSleep();
    assertThat(second.join()).isTrue();
    assertThat(storedTexts).containsExactly("b1", "a1", "a2");
  }

  @Test
  void submit_rateLimited_sleepsForRetryAfter() {
    time.releaseOneSleep();
    intake
        .submit(
            "a",
            sequenceTasks(
                createFailingTask(new Failure.RateLimited(Duration.ofSeconds(7), false)),
                createStoreTask("a1")))
        .join();
    assertThat(time.requestedSleeps).containsExactly(Duration.ofSeconds(7));
    assertThat(storedTexts).containsExactly("a1");
  }

  @Test
  void submit_permanentError_skipsEvent() {
    assertThat(intake.submit("a", createFailingTask(new Failure.Rejected())).join()).isFalse();
    assertThat(intake.submit("a", () -> completedFuture(Integer.parseInt("malformed"))).join())
        .isFalse();
    assertThat(intake.submit("a", createStoreTask("a3")).join()).isTrue();
  }

  @Test
  void submit_taskOverflowsStack_skipsOnlyThatEvent() {
    CompletableFuture<Boolean> overflowing =
        intake.submit(
            "a",
            () -> {
              throw new StackOverflowError();
            });

    assertThat(intake.submit("a", createStoreTask("a2")).join()).isTrue();
    assertThat(overflowing).isCompletedWithValue(false);
  }

  @Test
  void submit_inboxRejectsEvent_skipsItWithoutRetry() {
    CompletableFuture<Boolean> rejected =
        intake.submit(
            "a", () -> failedFuture(new ChannelException(new Failure.Rejected(), "invalid event")));

    assertThat(intake.submit("a", createStoreTask("a2")).join()).isTrue();
    assertThat(rejected).isCompletedWithValue(false);
    assertThat(time.requestedSleeps).isEmpty();
  }

  @Test
  void close_pendingTasks_cancelsThem() {
    CompletableFuture<Boolean> retrying =
        intake.submit("a", createFailingTask(new Failure.Unavailable()));
    CompletableFuture<Boolean> queued = intake.submit("a", createStoreTask("a2"));
    await().until(() -> !time.requestedSleeps.isEmpty());

    intake.close();
    assertThat(List.of(retrying, queued, intake.submit("b", createStoreTask("late"))))
        .allMatch(CompletableFuture::isCancelled);
    assertThat(storedTexts).isEmpty();
  }
}
