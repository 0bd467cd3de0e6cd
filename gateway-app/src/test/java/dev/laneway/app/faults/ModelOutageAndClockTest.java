package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.Time;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A model outage and a wall clock jump, through a whole gateway. */
@Timeout(120)
final class ModelOutageAndClockTest {

  private static final ShiftedTime time = new ShiftedTime();
  private static InProcessGateway embedded;

  @BeforeAll
  static void startGateway(@TempDir Path home) {
    embedded =
        InProcessGateway.start(
            home,
            time,
            "logging: {level: 'error'}, messages: {queue: {mode: 'followup', debounceMs: 20}}");
    embedded.model().enqueueHandlers(call -> call.sendAnswer("warm"));
    embedded.client().sendAndAwaitReply("main", "hello");
  }

  @AfterAll
  static void stopGateway() {
    embedded.close();
  }

  @Test
  void send_duringModelOutage_answersEachMessageAfterRecovery() throws InterruptedException {
    var failedCalls = new CountDownLatch(4);
    embedded
        .model()
        .setHandler(call -> {
          call.sendError(503, "down");
          failedCalls.countDown();
        });
    List<String> runs =
        IntStream.range(0, 9)
            .mapToObj(
                index -> embedded.client().sendMessage("outage" + index % 3, "message " + index))
            .toList();
    failedCalls.await();

    embedded.model().setHandler(call -> call.sendAnswer(call.getBody().toString()));

    assertThat(runs)
        .map(embedded.client()::awaitTerminalEvent)
        .allMatch(end -> end.path("outcome").asText().equals("answered"));
    assertThat(embedded.client().sendAndAwaitReply("outage0", "back?"))
        .contains("message 0", "back?");
  }

  @ParameterizedTest
  @ValueSource(ints = {-400, 400})
  void run_wallClockJump_isNotAbortedOrDelayed(int days) throws InterruptedException {
    String session = "jump" + days;
    embedded.model().holdCalls();
    embedded.model().enqueueHandlers(call -> call.sendRateLimitError("1"));
    String first = embedded.client().sendMessage(session, "first");
    ModelCall running = embedded.model().awaitNextCall();
    String second = embedded.client().sendMessage(session, "second");

    time.offset = time.offset.plusDays(days);
    embedded.model().setHandler(call -> call.sendAnswer("re " + call.getLastText()));
    running.sendAnswer("re first");

    assertThat(embedded.client().awaitTerminalEvent(first).toString()).contains("re first");
    assertThat(embedded.client().awaitTerminalEvent(second).toString()).contains("re second");
    assertThat(
            embedded
                .client()
                .callMethod("chat.history", Map.of("sessionKey", session))
                .findValuesAsText("text"))
        .containsSubsequence("re first", "re second");
  }

  private static final class ShiftedTime implements Time {
    volatile Duration offset = Duration.ZERO;

    @Override
    public InstantSource steady() {
      return Time.system().steady();
    }

    @Override
    public Instant instant() {
      return Time.system().instant().plus(offset);
    }

    @Override
    public void sleep(Duration duration) throws InterruptedException {
      Time.system().sleep(duration);
    }
  }
}
