package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.queue.QueueOptions;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.ScriptedAgent;
import dev.laneway.testkit.TestGateway;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Ten answers stream at once through the real pipeline, for longer than the one-minute window of
 * Slack's rate limits. The test prints each mode's call counts and answer latencies.
 */
@Tag("e2e")
@Execution(ExecutionMode.CONCURRENT)
final class SlackConcurrentStreamsTest {
  private static final int STREAM_COUNT = 10;
  private static final int DELTA_COUNT = 260;
  private static final Duration DELTA_INTERVAL = Duration.ofMillis(250);
  private static final List<String> METHODS =
      List.of(
          "chat.update",
          "chat.postMessage",
          "chat.delete",
          "chat.startStream",
          "chat.appendStream",
          "chat.stopStream");

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Timeout(value = 3, unit = TimeUnit.MINUTES)
  void stream_tenAtOnce_exceedsNoRateLimit(boolean nativeStreams, @TempDir Path directory)
      throws InterruptedException {
    var agent = new ScriptedAgent();
    Map<String, Long> finishTimesNanos = new ConcurrentHashMap<>();
    var firstFinish = new CountDownLatch(1);
    var queue = new QueueOptions(Map.of("main", STREAM_COUNT), Duration.ofSeconds(5), null);
    try (var driver = new SlackDriver(SlackConfig.Mode.SOCKET);
        var gateway =
            new TestGateway<>(
                driver, agent, directory.resolve("state.db"), CommandsConfig.DEFAULTS, queue)) {
      FakeSlack slack = driver.getSlack();
      gateway.enablePacing();
      if (!nativeStreams) {
        slack.failAlways("chat.startStream", "missing_scope");
      }
      Polling.waitUntil("a connection", gateway::isReceiving);
      for (int index = 0; index < STREAM_COUNT; index++) {
        agent.addScript(run -> {
          String answer = streamAnswer(run);
          finishTimesNanos.put(run.getPrompt().getFirst().text(), System.nanoTime());
          firstFinish.countDown();
          return answer;
        });
        String chat = "C1" + index;
        slack.postMessage(chat, "U1" + index, FakeSlack.MENTION + " " + chat);
      }
      firstFinish.await();
      assertThat(slack.getSentMessages())
          .as("previews")
          .filteredOn(message -> message.text().startsWith("more words"))
          .hasSize(STREAM_COUNT);

      Map<String, Long> latenciesMillis = new HashMap<>();
      Polling.waitUntil(
          "all answers",
          () -> {
            slack.getSentMessages().stream()
                .filter(SlackConcurrentStreamsTest::isAnswer)
                .forEach(answer ->
                    latenciesMillis.putIfAbsent(
                        answer.chat(),
                        TimeUnit.NANOSECONDS.toMillis(
                            System.nanoTime() - finishTimesNanos.get(answer.chat()))));
            return latenciesMillis.size() == STREAM_COUNT;
          });
      Polling.waitUntil(
          "no leftover preview", () -> slack.getSentMessages().size() == STREAM_COUNT);

      System.out.printf(
          "%s: answer latencies %s ms; calls %s%n",
          nativeStreams ? "native streams" : "edit fallback",
          latenciesMillis.values().stream().sorted().toList(),
          METHODS.stream().map(method -> method + "=" + slack.getCallCount(method)).toList());
      assertThat(METHODS)
          .allSatisfy(method -> assertThat(slack.getRateLimitedCount(method)).as(method).isZero());
      assertThat(slack.getCallCount(nativeStreams ? "chat.appendStream" : "chat.update"))
          .isGreaterThan(2 * STREAM_COUNT);
      assertThat(slack.violations()).isEmpty();
    }
  }

  private static String streamAnswer(AgentRun run) throws InterruptedException {
    for (int index = 0; index < DELTA_COUNT; index++) {
      run.streamDelta("more words ");
      Thread.sleep(DELTA_INTERVAL);
    }
    return "more words ".repeat(DELTA_COUNT) + "end";
  }

  private static boolean isAnswer(FakeSlack.WorkspaceMessage message) {
    return message.text().endsWith("end") && !message.streaming();
  }
}
