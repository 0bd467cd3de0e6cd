package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.RunType;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.queue.Mode;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.model.QueueOverride;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class CommandsTest extends PipelineFixture {
  private String describeSetting(String text, String setting) {
    SessionView.Resolved resolved =
        findMessage(text).options().settings().describe("chat").get(setting);
    return resolved.value() + " from " + resolved.source();
  }

  private void configureQueue(
      Mode global,
      Duration debounce,
      Map<String, Mode> modes,
      Map<String, Duration> debounceByChannel) {
    messages =
        new MessagesConfig(
            new MessagesConfig.QueueConfig(global, debounce, 0, null, modes, debounceByChannel),
            messages.inbound(),
            messages.groupChat());
    reconfigure();
  }

  @Test
  void queueSettings_followPrecedence() {
    receiveFromAnn("A");
    configureQueue(Mode.FOLLOWUP, Duration.ofMillis(100), Map.of(), Map.of());
    receiveFromAnn("B");
    platform.debounce = Optional.of(Duration.ofMillis(200));
    reconfigure();
    receiveFromAnn("C");
    configureQueue(
        Mode.FOLLOWUP,
        Duration.ofMillis(100),
        Map.of("chat", Mode.COLLECT),
        Map.of("chat", Duration.ofMillis(300)));
    receiveFromAnn(
        "D",
        "/queue steer",
        "/queue debounce:0.4s",
        "E",
        "/queue followup debounce:1m F",
        "/queue reset",
        "G");

    assertThat(
            Stream.of("A", "B", "D", "E", "/queue followup debounce:1m F", "G")
                .map(text -> describeSetting(text, "mode")))
        .containsExactly(
            "steer from built-in default",
            "followup from messages.queue.mode",
            "collect from messages.queue.byChannel.chat",
            "steer from /queue in this session",
            "followup from this message",
            "collect from messages.queue.byChannel.chat");
    assertThat(
            Stream.of("A", "B", "C", "D", "E", "/queue followup debounce:1m F")
                .map(text -> describeSetting(text, "debounce")))
        .containsExactly(
            "500ms from built-in default",
            "100ms from messages.queue.debounceMs",
            "200ms from the chat plugin's default",
            "300ms from messages.queue.debounceMsByChannel.chat",
            "400ms from /queue in this session",
            "1m from this message");
    assertThat(describeSetting("D", "cap")).isEqualTo("20 from built-in default");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/queue collect debounce:2s cap:25",
        "  /QUEUE   Collect  Debounce:2S  CAP:25 \r\n",
        "/queue: collect, debounce: 2 s, cap=25",
        "/queue:collect\u00a0debounce 2000 cap 25",
        "/queue cap:25\ndebounce:2000ms coalesce."
      })
  void queueCommand_syntaxVariants_storeSameOverride(String command) {
    receiveFromAnn(command);
    assertThat(
            store
                .<SessionRow>read(tables -> tables.sessions().find(ANN_SESSION).orElseThrow())
                .override())
        .isEqualTo(new QueueOverride(Mode.COLLECT, Duration.ofSeconds(2), 25, null));
    assertThat(getStates(command)).containsExactly("handled");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /queue colect                | Did you mean collect
          /queue colect this please    | colect
          /queue collect debounce:soon | soon
          /queue collect debounce:0,5s | 0,5s
          /queue collect debounse:2s   | Did you mean debounce
          /queue collect debounce:99d  | up to 7d
          /queue collect cap:many      | many
          /queue collect cap:          | nothing
          /queue collect cpa:5         | cpa:5
          /queue collect drop:all      | all
          /queue collect interrupt     | two modes
          /queu collect                | Did you mean /queue
          /steer                       | needs the text
          """)
  void queueCommand_invalidInput_reportsErrorAndChangesNothing(
      String command, String expectedError) {
    receiveFromAnn(command);
    assertThat(
            store
                .<SessionRow>read(tables -> tables.sessions().find(ANN_SESSION).orElseThrow())
                .override())
        .isEqualTo(QueueOverride.NONE);
    assertThat(runs).isEmpty();
    assertThat(getLastSentText()).contains(expectedError);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /queue followup drop old tables          | drop old tables
          /queue followup collect the data         | collect the data
          /queue collect cap:5 https://example.com | https://example.com
          /queue collect note: be brief            | note: be brief
          /steer: shorter                          | shorter
          /etc/hosts is what?                      | /etc/hosts is what?
          /stop.txt exists                         | /stop.txt exists
          /stopwatch                               | /stopwatch
          please /stop                             | please /stop
          """)
  void prompt_excludesCommandPrefix(String input, String expectedPrompt) {
    receiveFromAnn(input);
    assertThat(getLatestRun().context().prompt())
        .map(Entry.User::prompt)
        .containsExactly("[From Ann (chat:ann), Tue 2030-01-01 12:00 UTC]\n" + expectedPrompt);
  }

  @Test
  void queueCommand_noArguments_showsSettingsAndQueuedMessages() {
    receiveFromAnn("/queue followup", "A", "B", "/queue");
    assertThat(getLastSentText())
        .contains(
            "followup (/queue in this session)",
            "500ms (built-in default)",
            "Waiting: 1",
            "B from Ann");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/queue collect",
        "/queue reset",
        "/new",
        "/compact",
        "/model small",
        "/think high",
        "/approve 1"
      })
  void sessionCommand_inGroup_requiresOwner(String command) {
    receiveInGroup(ANN, command);
    assertThat(getLastSentText()).contains("is for owners", "chat:ann", "commands.ownerAllowFrom");
    assertThat(readHistory("agent:main:chat:channel:room")).isEmpty();
  }

  @Test
  void inlineCap_fromMember_doesNotDropOtherSendersMessages() {
    receiveInGroup(ANN, "A", "B");
    receiveInGroup(BOB, "/queue cap:1 drop:old C");
    assertThat(getStates("B")).containsExactly("queued");
  }

  @Test
  void newCommand_stopsRunAndResetsContext() {
    receiveFromAnn("A");
    awaitResult(getLatestRun().saveState("thread-1"));
    receiveFromAnn("/new B");
    endAbortedRuns();
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "stopped", "reset", "user B");
    assertThat(getLatestRun().context().session().contextFrom()).isEqualTo(4);
    assertThat(getLatestRun().context().session().runtimeState()).isEmpty();
  }

  @Test
  void thinkCommand_validLevel_appliesToNextRunUntilReset() {
    receiveFromAnn("/think HIGH", "/think harder");
    assertThat(getLastSentText()).contains("harder is not a reasoning effort");
    receiveFromAnn("A");
    assertThat(getLatestRun().context().session().reasoningEffort())
        .isEqualTo(ReasoningEffort.HIGH);
    receiveFromAnn("/think default");
    assertThat(getLastSentText()).contains("reasoning effort is default");
  }

  @Test
  void compactCommand_waitsForRunAndAddsNoUserEntry() {
    receiveFromAnn("A", "/compact briefly");
    assertThat(commitAnswer("re A")).isFalse();
    advanceTime(500);
    assertThat(getLatestRun().context().getRunType()).isEqualTo(RunType.COMPACT);
    awaitResult(getLatestRun().commitCompaction("they spoke", 2));
    commitAnswer("Compacted.");
    assertThat(readHistory(ANN_SESSION))
        .containsExactly("user A", "assistant re A", "compaction they spoke");
    assertThat(getStates("/compact briefly")).containsExactly("handled");
    assertThat(listSentTexts()).containsExactly("re A", "Compacted.");
  }

  @Test
  void statusCommand_showsModelAndTokenUsage() {
    receiveFromAnn("/model SMALL", "A");
    commitAnswer("re A");
    receiveFromAnn("/status");
    assertThat(getLatestRun().context().session().model()).isEqualTo("acme/small");
    assertThat(getLastSentText()).contains("acme/small", "60 in, 40 out", "today: 100");
  }

  @Test
  void requestApproval_notifiesOwnerDirectlyAndPausesWatchdog() {
    commands =
        new CommandsConfig(List.of("chat:olga"), Duration.ofHours(1), Duration.ofSeconds(30));
    reconfigure();
    receiveMessage(createDirectMessage(OWNER, "/whoami"));
    receiveInGroup(ANN, "A");
    CompletableFuture<Boolean> decision = getLatestRun().requestApproval("", "rm -r build");
    advanceTime(Duration.ofMinutes(30).toMillis());
    assertThat(platform.sent)
        .filteredOn(sent -> sent.text().contains("rm -r build"))
        .map(RecordingChannel.SentMessage::address)
        .containsExactly(Address.of("olga"));
    assertThat(getLatestRun().isAborted()).isFalse();

    receiveMessage(createDirectMessage(OWNER, "/approve 1"));
    assertThat(decision).isCompletedWithValue(true);
  }

  @Test
  void requestApproval_timeoutOrNoOwner_isDenied() {
    receiveFromAnn("A");
    assertThat(awaitResult(getLatestRun().requestApproval("", "first"))).isFalse();
    receiveMessage(createDirectMessage(OWNER, "/whoami"));
    CompletableFuture<Boolean> decision = getLatestRun().requestApproval("", "second");
    advanceTime(Duration.ofMinutes(5).toMillis());
    assertThat(decision).isCompletedWithValue(false);
    assertThat(getLastSentText()).contains("No owner answered");
  }

  @Test
  void listButtons_channelWithOwnSessionsOnly_returnsItsMenus() {
    platform.hasOutlet = false;
    restart();
    receiveFromAnn("/queue");
    assertThat(awaitResult(platform.conversations.listButtons(ANN_SESSION, "chat"))).hasSize(1);
    assertThat(platform.conversations.listButtons("agent:main:main", "chat"))
        .isCompletedExceptionally();
  }
}
