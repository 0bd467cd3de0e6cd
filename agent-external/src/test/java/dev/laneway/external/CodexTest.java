package dev.laneway.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.external.ExternalAgentConfig.Tools;
import dev.laneway.fakes.process.ScriptedProcess;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests race conditions that the real Codex cannot reproduce deterministically, and the process
 * lifecycle.
 */
final class CodexTest extends ExternalAgentFixture {
  private ScriptedProcess scriptedProcess;
  private ScriptedProcess.Instance codex;
  private FakeExternalSession session;

  @BeforeEach
  void createSession() throws IOException {
    scriptedProcess = new ScriptedProcess();
    session =
        new FakeExternalSession(
            createRuntime(ExternalAgentConfig.Type.CODEX, scriptedProcess.getCommand()), "chat");
  }

  @AfterEach
  void closeProcess() throws IOException {
    scriptedProcess.close();
  }

  private void acceptHandshake() throws IOException {
    codex = scriptedProcess.awaitStart();
    codex.expectAndRespond("initialize", "'result':{}");
    codex.expectMessage("initialized");
  }

  private FakeExternalSession.Run startFirstTurn() throws IOException {
    FakeExternalSession.Run run = session.submitPrompt("A");
    acceptHandshake();
    codex.expectAndRespond("thread/start", "'result':{'thread':{'id':'T'}}");
    acceptTurn();
    return run;
  }

  private JsonNode acceptTurn() throws IOException {
    return codex.expectAndRespond("turn/start", "'result':{'turn':{'id':'U'}}");
  }

  private void sendItem(String stage, String fields) throws IOException {
    codex.writeLines(
        "{'method':'item/" + stage + "','params':{'turnId':'U','item':{" + fields + "}}}");
  }

  private void sendAgentMessage(String text) throws IOException {
    sendItem("completed", "'type':'agentMessage','text':'" + text + "'");
  }

  private void sendTurnCompleted(String status) throws IOException {
    codex.writeLines(
        "{'method':'turn/completed','params':{'turn':{'id':'U','status':'" + status + "'}}}");
  }

  private void acceptAndEchoSteer() throws IOException {
    JsonNode id =
        codex.expectAndRespond("turn/steer", "'result':{}").at("/params/clientUserMessageId");
    sendItem("started", "'type':'userMessage','clientId':" + id);
  }

  private void answerAndFinish(FakeExternalSession.Run run) throws Exception {
    sendAgentMessage("one");
    sendTurnCompleted("completed");
    run.awaitSuccess();
  }

  @Test
  void steer_rejected_isRequeued() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    run.submitSteer("B");
    codex.expectAndRespond(
        "turn/steer", "'error':{'code':-32600,'message':'no active turn to steer'}");
    answerAndFinish(run);
    assertThat(run.log).containsExactly("requeue B", "answer one");
  }

  @Test
  void steer_acknowledgedWithoutEcho_isRequeued() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    run.submitSteer("B");
    codex.expectAndRespond("turn/steer", "'result':{}");
    sendAgentMessage("one");
    sendTurnCompleted("completed");
    codex.expectAndRespond("thread/backgroundTerminals/clean", "'result':{}");
    assertThat(run.awaitSuccess()).containsExactly("requeue B", "answer one");
  }

  @Test
  void steer_echoedWithoutOutput_isNotConsumed() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    sendAgentMessage("one");
    run.submitSteer("B");
    acceptAndEchoSteer();
    sendTurnCompleted("failed");
    run.awaitFailure();
    assertThat(run.log).containsExactly("answer one");
  }

  @Test
  void steer_afterToolCall_sharesAnswer() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    sendAgentMessage("let me look");
    sendItem("started", "'type':'commandExecution','id':'c','command':'ls'");
    run.submitSteer("B");
    sendItem("completed", "'type':'commandExecution','id':'c','aggregatedOutput':'files'");
    acceptAndEchoSteer();
    answerAndFinish(run);
    assertThat(run.log).containsExactly("call shell", "result files", "consume B", "answer one");
  }

  @Test
  void steer_atTurnEnd_startsNewTurnInSameRun() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    run.submitSteerWithoutNotification("B");
    sendAgentMessage("zero");
    sendTurnCompleted("completed");
    assertThat(acceptTurn().at("/params/input/0/text").asText()).isEqualTo("B");
    answerAndFinish(run);
    assertThat(run.log).containsExactly("answer zero", "consume B", "answer one");
  }

  @Test
  void run_concurrentTools_storesValidHistory() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    sendItem("started", "'type':'commandExecution','id':'a'");
    sendItem("started", "'type':'commandExecution','id':'b'");
    sendItem("completed", "'type':'commandExecution','id':'a'");
    answerAndFinish(run);
    assertThat(run.log)
        .extracting(line -> line.substring(0, line.indexOf(' ')))
        .containsExactly("call", "result", "call", "result", "answer");
  }

  @Test
  void run_onlyRetryNotifications_timesOut() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    await().until(() -> run.progressCount.get() == 2);
    time.advance(PROGRESS_TIMEOUT.minusSeconds(1));
    codex.writeLines(
        "{'method':'error','params':{'turnId':'U','willRetry':true}}",
        "{'id':0,'method':'item/tool/requestUserInput','params':{'turnId':'U'}}");
    assertThat(codex.readMessage().has("error"))
        .as("error response to an unknown request")
        .isTrue();

    time.advance(Duration.ofSeconds(1));
    codex.expectMessage("turn/interrupt");
    sendTurnCompleted("interrupted");
    codex.expectAndRespond("thread/backgroundTerminals/clean", "'result':{}");
    assertThat(run.awaitFailure()).isInstanceOf(ProviderUnavailableException.class);
    assertThat(session.providerReports).containsExactly("transient", "closed");
  }

  @Test
  void abort_duringApproval_declinesAndKillsUnresponsiveProcess() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    sendItem("started", "'type':'fileChange','id':'f','changes':[{'path':'notes.txt'}]");
    codex.writeLines("{'id':0,'method':'item/fileChange/requestApproval','params':{'turnId':'U'}}");
    assertThat(session.approvals.take()).isEqualTo("Codex wants to change notes.txt");
    run.abort();
    assertThat(codex.readMessage().at("/result/decision").asText()).isEqualTo("decline");
    codex.expectMessage("turn/interrupt");
    assertThat(codex.readMessage()).isNull();
    run.awaitAborted();
  }

  @Test
  void run_afterIdleTimeout_resumesThreadInNewProcess() throws Exception {
    answerAndFinish(startFirstTurn());
    time.advance(IDLE_TIMEOUT);
    assertThat(codex.readMessage()).isNull();

    FakeExternalSession.Run run = session.submitPrompt("B");
    acceptHandshake();
    assertThat(
            codex.expectAndRespond("thread/resume", "'result':{}").at("/params/threadId").asText())
        .isEqualTo("T");
    acceptTurn();
    answerAndFinish(run);
    assertThat(run.log).containsExactly("answer one");
  }

  @Test
  void release_exceedsMaxIdle_stopsOldestProcess() throws Exception {
    maxIdle = 1;
    AgentRuntime runtime =
        createRuntime(ExternalAgentConfig.Type.CODEX, scriptedProcess.getCommand());
    session = new FakeExternalSession(runtime, "older");
    answerAndFinish(startFirstTurn());
    ScriptedProcess.Instance olderProcess = codex;
    session = new FakeExternalSession(runtime, "newer");
    answerAndFinish(startFirstTurn());
    assertThat(olderProcess.readMessage()).isNull();
  }

  @Test
  void run_afterSessionReset_startsNewThreadWithoutNotice() throws Exception {
    answerAndFinish(startFirstTurn());
    session.state = null;
    FakeExternalSession.Run run = startFirstTurn();
    answerAndFinish(run);
    assertThat(run.log).containsExactly("answer one");
  }

  @Test
  void run_threadLocked_failsAndKeepsState() throws Exception {
    session.state = "codex:T";
    FakeExternalSession.Run run = session.submitPrompt("A");
    acceptHandshake();
    codex.expectAndRespond("thread/resume", "'error':{'message':'T already has an active writer'}");
    assertThat(run.awaitFailure().getDetail()).contains("active writer");
    assertThat(session.state).isEqualTo("codex:T");
  }

  @Test
  void run_processExit_fails() throws Exception {
    FakeExternalSession.Run run = startFirstTurn();
    codex.close();
    assertThat(run.awaitFailure().getDetail()).contains("exited");
  }

  @ParameterizedTest
  @CsvSource({"true, false, --enable", "false, false, --disable", "true, true, --disable"})
  void start_shellTool_enabledOnlyForOwnerOfNewRun(
      boolean owner, boolean resumed, String expectedFlag) throws Exception {
    tools = Tools.WRITE;
    session =
        new FakeExternalSession(
            createRuntime(ExternalAgentConfig.Type.CODEX, scriptedProcess.getCommand()), "chat");
    session.state = "codex:T";
    session.owner = owner;
    session.resumed = resumed;
    session.submitPrompt("A");
    assertThat(scriptedProcess.awaitStart().getArguments())
        .isEqualTo("app-server " + expectedFlag + " shell_tool");
  }

  @Test
  void run_missingExecutable_reportsItsName() throws Exception {
    AgentRuntime runtime = createRuntime(ExternalAgentConfig.Type.CODEX, List.of("no-such-codex"));
    assertThat(runtime.diagnose()).extracting(Finding::level).containsExactly(Finding.Level.ERROR);
    assertThat(
            new FakeExternalSession(runtime, "chat").submitPrompt("A").awaitFailure().getDetail())
        .contains("no-such-codex is not installed");
  }
}
