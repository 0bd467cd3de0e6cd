package dev.laneway.slack;

import static dev.laneway.fakes.slack.FakeSlack.MENTION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.slack.FakeSlack.WorkspaceMessage;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.queue.QueueOptions;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.ScriptedAgent;
import dev.laneway.testkit.TestGateway;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Threads, commands and Slack's Stop button, through the real pipeline. */
@Execution(ExecutionMode.CONCURRENT)
final class SlackThreadsTest {
  private final SlackDriver driver = new SlackDriver(SlackConfig.Mode.SOCKET);
  private final FakeSlack slack = driver.getSlack();
  private final ScriptedAgent agent = new ScriptedAgent();
  private TestGateway<SlackConfig> gateway;

  @BeforeEach
  void startGateway(@TempDir Path directory) {
    gateway =
        new TestGateway<>(
            driver,
            agent,
            directory.resolve("state.db"),
            new CommandsConfig(List.of("slack:U1"), Duration.ofMinutes(5), Duration.ZERO),
            QueueOptions.DEFAULTS);
    Polling.waitUntil("a connection", gateway::isReceiving);
  }

  @AfterEach
  void stopGateway() {
    gateway.close();
    driver.close();
    assertThat(slack.violations()).isEmpty();
  }

  @Test
  void mention_topLevel_isAnsweredInThreadThatKeepsSession() {
    var sessionKeys = new CopyOnWriteArrayList<String>();
    for (int index = 0; index < 2; index++) {
      agent.addScript(run -> {
        sessionKeys.add(run.getSessionKey());
        return "answer " + sessionKeys.size();
      });
    }
    slack.postMessage("C1", "U2", "lunch is at noon");
    String root = slack.postMessage("C1", "U1", MENTION + " when?").ts();
    awaitThread(root, "answer 1");
    slack.postMessage("C1", root, "U1", "where?");
    awaitThread(root, "answer 1", "answer 2");

    assertThat(sessionKeys).containsOnly("agent:main:slack:channel:C1:thread:" + root);
    assertThat(agent.findPrompt("when?").orElseThrow().context()).contains("lunch is at noon");
  }

  @Test
  void queueCommand_inChannel_repliesPrivatelyAndAppliesToNewThreads() {
    slack.invokeCommand("C1", "U1", "queue interrupt");
    Polling.waitUntil("a private reply", () -> !slack.getEphemeralMessages("U1").isEmpty());
    assertThat(slack.getSentMessages()).isEmpty();

    String root = slack.postMessage("C1", "U1", MENTION + " hi").ts();
    awaitThread(root, "re hi");
    slack.postMessage("C1", root, "U1", "!status");

    Polling.waitUntilAsserted(
        () -> assertThat(getThreadTexts(root).getLast()).contains("interrupt"));
  }

  @Test
  void slashPrompt_answersInChatOrPrivatelyWhereBotCannotPost() {
    slack.invokeCommand("C1", "U1", "public question");
    slack.invokeCommandWithoutBot("C9", "U2", "hidden question");

    Polling.waitUntilAsserted(() -> {
      assertThat(slack.getSentMessages())
          .extracting(WorkspaceMessage::text)
          .containsExactly("re public question");
      assertThat(slack.getEphemeralMessages("U2"))
          .extracting(WorkspaceMessage::text)
          .containsExactly("re hidden question");
    });
  }

  @Test
  void stopButton_duringStream_abortsRunAndRemovesStream() {
    String root = startEndlessStream();

    slack.stopSession("C1", root, "U1");

    awaitThread(root, "Stopped the run.");
    Polling.waitUntil("an active session", () -> slack.getSessionStatus(root).equals("active"));
  }

  @Test
  void stopCommand_atTopLevel_abortsSendersRunInThread() {
    String root = startEndlessStream();

    slack.invokeCommand("C1", "U1", "stop");

    Polling.waitUntilAsserted(() ->
        assertThat(slack.getEphemeralMessages("U1"))
            .extracting(WorkspaceMessage::text)
            .containsExactly("Stopped the run."));
    awaitThread(root);
  }

  @Test
  void stream_declinedBySlack_fallsBackToEdits() {
    slack.failAlways("chat.startStream", "restricted_action");
    agent.addScript(run -> {
      run.streamDelta("The first words of a long answer");
      Polling.waitUntil("a preview", () -> !slack.getSentMessages().isEmpty());
      return "done";
    });

    awaitThread(slack.postMessage("C1", "U1", MENTION + " go").ts(), "done");
    assertThat(slack.getCallCount("chat.update")).isOne();
  }

  private String startEndlessStream() {
    agent.addScript(run -> {
      run.streamDelta("The first words of a long answer");
      new CountDownLatch(1).await();
      return "unreachable";
    });
    String root = slack.postMessage("C1", "U1", MENTION + " go").ts();
    Polling.waitUntil(
        "a stream", () -> slack.getSentMessages().stream().anyMatch(WorkspaceMessage::streaming));
    return root;
  }

  private void awaitThread(String root, String... expectedTexts) {
    Polling.waitUntilAsserted(
        () -> assertThat(getThreadTexts(root)).containsExactly(expectedTexts));
  }

  private List<String> getThreadTexts(String root) {
    return slack.getSentMessages("C1").stream()
        .filter(message -> root.equals(message.thread()))
        .map(WorkspaceMessage::text)
        .toList();
  }
}
