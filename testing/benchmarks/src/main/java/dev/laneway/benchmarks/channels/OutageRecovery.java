package dev.laneway.benchmarks.channels;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Measures a provider outage: 1,000 Telegram senders write once each while every model call gets
 * HTTP 503, and the provider then recovers. It fails unless all are answered.
 *
 * <p>Arguments: the path of {@code laneway}, and optionally the outage's length in seconds (600).
 */
public final class OutageRecovery {
  private static final int SENDER_COUNT = 1000;
  private static final Duration RECOVERY_TIMEOUT = Duration.ofMinutes(5);
  private static final String ANSWER_PREFIX = "answer to ";

  private final Set<String> answers = ConcurrentHashMap.newKeySet();
  private final CountDownLatch unanswered = new CountDownLatch(SENDER_COUNT);
  private final CompletableFuture<Long> firstAnswerNanos = new CompletableFuture<>();
  private final AtomicInteger noticeCount = new AtomicInteger();

  private OutageRecovery() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("expected arguments: LAUNCHER [OUTAGE_SECONDS]");
    }
    new OutageRecovery()
        .run(
            Path.of(arguments[0]).toAbsolutePath(),
            Duration.ofSeconds(arguments.length > 1 ? Long.parseLong(arguments[1]) : 600));
  }

  private void run(Path launcher, Duration outage) throws Exception {
    Path home = Files.createTempDirectory("laneway-outage");
    BenchmarkPlatform platform = BenchmarkPlatform.start("telegram", home, this::recordSend);
    try (var _ = platform.server();
        FakeModel model = FakeModel.start();
        GatewayProcess gateway = new GatewayProcess(List.of(launcher.toString()), home)) {
      model.setHandler(call -> call.sendError(503, "overloaded"));
      gateway
          .withModel(model.getBaseUrl())
          .configure(
              "{channels: {telegram: {%s, dmPolicy: 'open', allowFrom: ['*'], pacing: false}}}"
                  .formatted(platform.channelConfig()))
          .start();
      for (int sender = 0; sender < SENDER_COUNT; sender++) {
        platform.messageSender().accept(sender, "message " + sender);
      }
      Thread.sleep(outage);

      int failedCallCount = model.getCallCount();
      long recoveryNanos = System.nanoTime();
      model.setHandler(call -> call.sendAnswer(ANSWER_PREFIX + call.getLastText()));
      if (!unanswered.await(RECOVERY_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
        throw new AssertionError(
            unanswered.getCount() + " of " + SENDER_COUNT + " senders have no answer");
      }
      System.out.printf(
          "%d s outage, %d senders: %d provider calls and %d notices during it; first answer %.1f s"
              + " and last answer %.1f s after recovery%n",
          outage.toSeconds(),
          SENDER_COUNT,
          failedCallCount,
          noticeCount.get(),
          (firstAnswerNanos.join() - recoveryNanos) / 1e9,
          (System.nanoTime() - recoveryNanos) / 1e9);
    }
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private void recordSend(String text) {
    if (!text.startsWith(ANSWER_PREFIX)) {
      noticeCount.incrementAndGet();
    } else if (answers.add(text)) {
      firstAnswerNanos.complete(System.nanoTime());
      unanswered.countDown();
    }
  }
}
