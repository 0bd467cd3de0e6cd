package dev.laneway.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.process.ScriptedProcess;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests a generic ACP agent, which the gateway cannot configure. */
final class AcpTest extends ExternalAgentFixture {
  private ScriptedProcess scriptedProcess;
  private ScriptedProcess.Instance agent;
  private FakeExternalSession session;

  @BeforeEach
  void createSession() throws IOException {
    scriptedProcess = new ScriptedProcess();
    session =
        new FakeExternalSession(
            createRuntime(ExternalAgentConfig.Type.ACP, scriptedProcess.getCommand()), "chat");
  }

  @AfterEach
  void closeProcess() throws IOException {
    scriptedProcess.close();
  }

  private JsonNode acceptPrompt() throws IOException {
    agent = scriptedProcess.awaitStart();
    agent.expectAndRespond("initialize", "'result':{'protocolVersion':1}");
    agent.expectAndRespond("session/new", "'result':{'sessionId':'S'}");
    return agent.expectMessage("session/prompt");
  }

  private void sendUpdate(String fields) throws IOException {
    agent.writeLines(
        "{'method':'session/update','params':{'sessionId':'S','update':{" + fields + "}}}");
  }

  @Test
  void run_approval_selectsAllowOnceAndHidesArguments() throws Exception {
    FakeExternalSession.Run run = session.submitPrompt("A");
    JsonNode prompt = acceptPrompt();
    sendUpdate(
        "'sessionUpdate':'tool_call','toolCallId':'c','kind':'execute','title':'cat secret'");
    agent.writeLines(
        "{'id':0,'method':'session/request_permission','params':{'toolCall':{'title':'cat secret'},"
            + "'options':[{'optionId':'always','kind':'allow_always'},"
            + "{'optionId':'once','kind':'allow_once'}]}}");
    assertThat(session.approvals.take()).contains("cat secret");
    session.decisions.add(true);
    assertThat(agent.readMessage().at("/result/outcome/optionId").asText()).isEqualTo("once");
    sendUpdate("'sessionUpdate':'tool_call_update','toolCallId':'c','status':'completed'");
    sendUpdate("'sessionUpdate':'agent_message_chunk','content':{'text':'done'}");
    agent.sendResponse(prompt, "'result':{'stopReason':'end_turn'}");
    assertThat(run.awaitSuccess())
        .containsExactly("call execute", "result completed", "answer done");
  }

  @Test
  void run_tokenLimit_appendsNotice() throws Exception {
    FakeExternalSession.Run run = session.submitPrompt("A");
    JsonNode prompt = acceptPrompt();

    sendUpdate("'sessionUpdate':'agent_message_chunk','content':{'text':'half'}");
    agent.sendResponse(prompt, "'result':{'stopReason':'max_tokens'}");

    assertThat(run.awaitSuccess())
        .containsExactly("answer half\n\n[The answer was cut off at the model's token limit.]");
  }

  @Test
  void run_sessionUpdate_reportsProgress() throws Exception {
    FakeExternalSession.Run run = session.submitPrompt("A");
    JsonNode prompt = acceptPrompt();
    for (int i = 0; i < 10; i++) {
      sendUpdate("'sessionUpdate':'agent_thought_chunk','content':{'text':'hmm'}");
    }
    agent.sendResponse(prompt, "'error':{'code':-32603,'message':'out of ideas'}");
    assertThat(run.awaitFailure().getDetail()).contains("out of ideas");
    assertThat(run.progressCount).hasValueGreaterThan(10);
    assertThat(run.streamedText).isEmpty();
  }

  @Test
  void run_loadSessionUnsupported_startsNewSessionWithNotice() throws Exception {
    session.state = "acp:old";
    FakeExternalSession.Run run = session.submitPrompt("A");
    acceptPrompt();
    assertThat(run.log).singleElement().asString().contains("without its earlier messages");
    assertThat(session.state).isEqualTo("acp:S");
  }

  @Test
  void run_resumeCapabilityAndAuthMethod_authenticatesAndResumes() throws Exception {
    authMethod = "key";
    session =
        new FakeExternalSession(
            createRuntime(ExternalAgentConfig.Type.ACP, scriptedProcess.getCommand()), "chat");
    session.state = "acp:S";
    FakeExternalSession.Run run = session.submitPrompt("A");
    agent = scriptedProcess.awaitStart();

    agent.expectAndRespond(
        "initialize",
        "'result':{'protocolVersion':1,'authMethods':[{'id':'browser'},{'id':'key'}],'agentCapabilities':{'sessionCapabilities':{'resume':{}}}}");
    agent.expectAndRespond("session/resume", "'error':{'code':-32000,'message':'no'}");
    JsonNode authentication = agent.expectAndRespond("authenticate", "'result':{}");
    agent.expectAndRespond("session/resume", "'result':{}");
    agent.expectMessage("session/prompt");

    assertThat(authentication.at("/params/methodId").asText()).isEqualTo("key");
    assertThat(run.log).isEmpty();
  }

  @Test
  void run_resumedAfterOutage_sendsOnlyWhatThreadLacks() throws Exception {
    String overloaded = "'error':{'code':-32603,'message':'API Error: 529 Overloaded'}";
    FakeExternalSession.Run run = session.submitPrompt("A");
    JsonNode prompt = acceptPrompt();
    agent.sendResponse(prompt, overloaded);
    assertThat(run.awaitFailure()).isInstanceOf(ProviderUnavailableException.class);
    session.resumed = true;

    run = session.submitPrompt("A");
    prompt = agent.expectAndRespond("session/prompt", overloaded);
    run.awaitFailure();
    assertThat(prompt.at("/params/prompt/0/text").asText()).contains("Continue");

    run = session.submitPrompt("A, edited");
    prompt =
        agent.expectAndRespond(
            "session/prompt", "'error':{'code':429,'message':'insufficient_quota'}");
    assertThat(run.awaitFailure()).isNotInstanceOf(ProviderUnavailableException.class);
    assertThat(prompt.at("/params/prompt/0/text").asText()).isEqualTo("A, edited");
    assertThat(session.providerReports).endsWith("permanent", "closed");
  }

  @Test
  void run_openBreaker_suspendsAndLaterSendsPrompt() throws Exception {
    session.state = "acp:old";
    session.breakerOpen = true;
    assertThat(session.submitPrompt("A").awaitFailure())
        .isInstanceOf(ProviderUnavailableException.class);

    session.breakerOpen = false;
    session.resumed = true;
    session.submitPrompt("A");

    assertThat(acceptPrompt().at("/params/prompt/0/text").asText()).isEqualTo("A");
  }

  @Test
  void run_nonOwner_isRejected() throws Exception {
    session.owner = false;
    assertThat(session.submitPrompt("A").awaitFailure())
        .hasMessage("this agent answers only its owners");
  }

  @Test
  void run_resumedAfterCrash_isNotResent() throws Exception {
    session.state = "acp:S";
    session.resumed = true;
    assertThat(session.submitPrompt("A").awaitFailure()).hasMessageContaining("unknown");
  }

  @Test
  void config_unsupportedSettings_throws() {
    assertThatThrownBy(() -> createRuntime(ExternalAgentConfig.Type.ACP, List.of()))
        .hasMessageContaining("needs a command");
    tools = ExternalAgentConfig.Tools.READ;
    assertThatThrownBy(() -> createRuntime(ExternalAgentConfig.Type.ACP, List.of("agent")))
        .hasMessageContaining("its own");
  }
}
