package dev.laneway.benchmarks.channels;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.math.Quantiles;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.telegram.FakeTelegram;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Compares the time to store one unaddressed Telegram group message with the time of one turn,
 * through a gateway process with a zero-latency model. Argument: the path of {@code laneway}.
 */
public final class GroupChatCost {
  private static final int ROUND_COUNT = 4;
  private static final int MESSAGES_PER_ROUND = 200;
  private static final int TURNS_PER_CHAT = 20;
  private static final long POLL_INTERVAL_NANOS = 50_000;

  private GroupChatCost() {}

  public static void main(String[] arguments) throws Exception {
    Path home = Files.createTempDirectory("laneway-groups");
    try (FakeTelegram telegram = new FakeTelegram();
        FakeModel model = FakeModel.start();
        GatewayProcess gateway =
            new GatewayProcess(List.of(Path.of(arguments[0]).toAbsolutePath().toString()), home)) {
      var answers = new Semaphore(0);
      telegram.onSend(_ -> answers.release());
      model.setHandler(call -> call.sendAnswer("done"));
      gateway
          .withModel(model.getBaseUrl())
          .configure(
              "{limits: {messagesPerMinute: 0}, channels: {telegram: {botToken: '%s', apiRoot: '%s', groupPolicy: 'open', pacing: false}}}"
                  .formatted(FakeTelegram.TOKEN, telegram.url()))
          .start();
      gateway.getClient().close();
      for (int round = 0; round < ROUND_COUNT; round++) {
        measureRound(telegram, answers, round);
      }
    }
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private static void measureRound(FakeTelegram telegram, Semaphore answers, int round)
      throws InterruptedException {
    List<Double> unaddressedMillis = new ArrayList<>();
    List<Double> turnMillis = new ArrayList<>();
    for (int index = 0; index < MESSAGES_PER_ROUND; index++) {
      long startNanos = System.nanoTime();
      telegram.deliverMessage(telegram.createMessage(-1, 5, "message " + index));
      while (!telegram.getUnconfirmedUpdates().isEmpty()) {
        LockSupport.parkNanos(POLL_INTERVAL_NANOS);
      }
      unaddressedMillis.add((System.nanoTime() - startNanos) / 1e6);
    }
    for (int index = 0; index < MESSAGES_PER_ROUND; index++) {
      long chat = -2L - (round * MESSAGES_PER_ROUND + index) / TURNS_PER_CHAT;
      long startNanos = System.nanoTime();
      telegram.deliverMessage(
          telegram.createMessage(chat, 5, "@" + FakeTelegram.USERNAME + " hello"));
      if (!answers.tryAcquire(1, TimeUnit.MINUTES)) {
        throw new IllegalStateException("no answer within one minute");
      }
      turnMillis.add((System.nanoTime() - startNanos) / 1e6);
    }
    System.out.printf(
        "round %d: unaddressed p50 %.2f ms, turn p50 %.2f ms%n",
        round + 1,
        Quantiles.median().compute(unaddressedMillis),
        Quantiles.median().compute(turnMillis));
  }
}
