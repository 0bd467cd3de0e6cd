package dev.laneway.benchmarks.channels;

import static com.google.common.math.Quantiles.median;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.telegram.FakeTelegram;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;

/**
 * Measures the time from a model's first token to the platform's first draft call, through a
 * gateway process.
 *
 * <p>Argument: the path of {@code laneway}.
 */
public final class DraftLatency {
  /** Within the Slack channel's burst of stream starts. */
  private static final int TURN_COUNT = 10;

  private final Semaphore finishPermits = new Semaphore(0);
  private volatile long firstTokenNanos;

  private DraftLatency() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length != 1) {
      throw new IllegalArgumentException("expected argument: LAUNCHER");
    }
    new DraftLatency().runMeasurements(Path.of(arguments[0]).toAbsolutePath());
  }

  private void runMeasurements(Path launcher) throws Exception {
    Path home = Files.createTempDirectory("laneway-drafts");
    try (var telegram = new FakeTelegram();
        var slack = new FakeSlack();
        FakeModel model = FakeModel.start();
        var gateway = new GatewayProcess(List.of(launcher.toString()), home)) {
      model.setHandler(call -> {
        firstTokenNanos = System.nanoTime();
        call.streamText("Hello");
        finishPermits.acquire();
        call.streamText(" again").finishResponse();
      });
      gateway
          .withModel(model.getBaseUrl())
          .configure(
              """
              {channels: {
                telegram: {%1$s, botToken: '%2$s', apiRoot: '%3$s'},
                slack: {%1$s, botToken: '%4$s', appToken: '%5$s', apiRoot: '%6$s'}}}
              """
                  .formatted(
                      "dmPolicy: 'open', allowFrom: ['*'], groupPolicy: 'open'",
                      FakeTelegram.TOKEN,
                      telegram.url(),
                      FakeSlack.BOT_TOKEN,
                      FakeSlack.APP_TOKEN,
                      slack.getApiRoot()))
          .start();
      waitUntil(() -> slack.getEvents().getOpenSocketCount() > 0);
      measureChannel(
          "telegram",
          user -> telegram.deliverMessage(telegram.createMessage(user, user, "hi")),
          () -> telegram.getCalls("sendMessageDraft").size());
      measureChannel(
          "slack",
          user -> {
            slack.joinConversation("C" + user);
            slack.postMessage("C" + user, "U" + user, FakeSlack.MENTION + " hi");
          },
          () -> slack.getCallCount("chat.startStream"));
    }
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private void measureChannel(String channel, IntConsumer messageSender, IntSupplier draftCallCount)
      throws InterruptedException, TimeoutException {
    List<Double> millis = new ArrayList<>();
    for (int user = 1; user <= TURN_COUNT; user++) {
      int previousCount = draftCallCount.getAsInt();
      messageSender.accept(user);
      waitUntil(() -> draftCallCount.getAsInt() > previousCount);
      millis.add((System.nanoTime() - firstTokenNanos) / 1e6);
      finishPermits.release();
      Thread.sleep(300);
    }
    System.out.printf(
        "%s, first token to first draft: p50 %.0f ms; first turn %.0f ms%n",
        channel, median().compute(millis), millis.getFirst());
  }

  private static void waitUntil(BooleanSupplier condition)
      throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("the fake platform received no call within 1 minute");
      }
      Thread.sleep(1);
    }
  }
}
