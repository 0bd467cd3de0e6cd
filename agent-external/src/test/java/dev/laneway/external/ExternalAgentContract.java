package dev.laneway.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.external.ExternalAgentConfig.Tools;
import dev.laneway.fakes.FakeProxy;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.process.E2eTools;
import dev.laneway.fakes.process.ProcessTree;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The contract of every external agent, tested with its pinned executable and a fake model. */
@Tag("e2e")
abstract class ExternalAgentContract extends ExternalAgentFixture {

  /** The only tool group that cannot be disabled in Codex. It has no access to the host. */
  private static final String MESSAGE_USER_TOOL = "message_user";

  final FakeModel model = FakeModel.start();
  private final BlockingQueue<ModelCall> calls = new LinkedBlockingQueue<>();
  private final ExternalAgentConfig.Type type;
  private final String executable;
  AgentRuntime runtime;

  ExternalAgentContract(ExternalAgentConfig.Type type, String executable) {
    this.type = type;
    this.executable = executable;
    baseUrl = URI.create(model.getBaseUrl());
    env = Map.of("PATH", new Secret(E2eTools.SEARCH_PATH));
    model.allowRepeatedRoles();
    model.setHandler(call -> {
      if (!tryAnswerTitleRequest(call)) {
        calls.add(call);
      }
    });
  }

  /** codex-acp also requests a title from the model, concurrently with the first prompt. */
  static boolean tryAnswerTitleRequest(ModelCall call) {
    boolean isTitleRequest = call.getBody().at("/text/format/schema/properties").has("title");
    if (isTitleRequest) {
      call.sendAnswer("{\"title\":\"A test\"}");
    }
    return isTitleRequest;
  }

  /** Responds to {@code call} with a call of the agent's shell tool. */
  abstract void callShell(ModelCall call, String command);

  FakeExternalSession createSession() {
    runtime = createRuntime(type, List.of(E2eTools.resolveNpmExecutable(executable).toString()));
    return new FakeExternalSession(runtime, "chat");
  }

  ModelCall awaitNextCall() throws InterruptedException {
    ModelCall call = calls.poll(25, TimeUnit.SECONDS);
    assertThat(call)
        .as("next model call; validation errors: %s", model.getViolations())
        .isNotNull();
    return call;
  }

  /** Completes one turn with the prompt {@code text}, and returns its model call. */
  ModelCall completeTurn(FakeExternalSession session, String text) throws Exception {
    FakeExternalSession.Run run = session.submitPrompt(text);
    ModelCall call = awaitNextCall();
    call.sendAnswer("noted");
    assertThat(run.awaitSuccess()).containsExactly("answer noted");
    return call;
  }

  private static List<String> listMessageTexts(ModelCall call) {
    return call.getMessages().stream().map(ModelCall.RequestMessage::text).toList();
  }

  private static List<ProcessHandle> listAgentProcesses() {
    return ProcessHandle.current()
        .descendants()
        .filter(process -> process.info().command().orElse("").matches(".*/(node|codex)"))
        .toList();
  }

  @AfterEach
  void closeAndVerifyProcessesExited() throws Exception {
    List<ProcessHandle> runningProcesses = listAgentProcesses();
    runtime.close();
    model.close();
    assertThat(new ProcessTree(runningProcesses).awaitExit(Duration.ofSeconds(10))).isTrue();
    assertThat(model.getViolations()).isEmpty();
  }

  @Test
  void run_afterStoppedRequest_marksItAsStopped() throws Exception {
    FakeExternalSession session = createSession();
    assertThat(completeTurn(session, "first").getLastText()).doesNotContain("was stopped");
    session.followsStoppedRequest = true;
    assertThat(completeTurn(session, "second").getLastText())
        .containsSubsequence("The previous request was stopped or superseded", "second");
  }

  @Test
  void run_defaultConfig_streamsAnswerWithoutTools() throws Exception {
    FakeExternalSession session = createSession();
    FakeExternalSession.Run run = session.submitPrompt("héllo\u2028there");
    ModelCall call = awaitNextCall();
    assertThat(call.getLastText()).isEqualTo("héllo\u2028there");
    assertThat(call.getToolNames()).isSubsetOf(MESSAGE_USER_TOOL);
    assertThat(call.getHeaders()).containsEntry("authorization", "Bearer the-model-key");
    call.streamText("Good\u2028");
    await().until(() -> !run.streamedText.isEmpty());
    call.streamText("day").finishResponse();
    assertThat(run.awaitSuccess()).containsExactly("answer Good\u2028day");
    assertThat(run.streamedText).isEqualTo("Good\u2028day");
    assertThat(run.usage).isEqualTo(new TokenUsage(10, 5));

    assertThat(completeTurn(session, "/logout").getLastText()).endsWith("/logout");
    String pngBase64 =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
    session.files.put(
        "a.png", new FileData("a.png", "image/png", Base64.getDecoder().decode(pngBase64)));
    assertThat(completeTurn(session, "look").getMessages().getLast().images()).hasSize(1);
  }

  @Test
  void run_longPromptAndManyDeltas_preservesText() throws Exception {
    String message = "größer ".repeat(2500).strip();
    FakeExternalSession.Run run = createSession().submitPrompt(message);
    ModelCall call = awaitNextCall();
    assertThat(call.getLastText()).isEqualTo(message);

    var answer = new StringBuilder();
    for (int i = 0; i < 20_000; i++) {
      String fragment = "%9d.".formatted(i);
      answer.append(fragment);
      call.streamText(fragment);
    }
    call.finishResponse();

    assertThat(run.awaitSuccess()).containsExactly("answer " + answer);
    assertThat(run.streamedText).isEqualTo(answer.toString());
  }

  @Test
  void steer_isConsumedOrRunsAsSeparateTurn() throws Exception {
    FakeExternalSession session = createSession();
    FakeExternalSession.Run run = session.submitPrompt("A");
    ModelCall first = awaitNextCall();
    if (!runtime.supportsSteering()) {
      first.sendAnswer("one");
      assertThat(run.awaitSuccess()).containsExactly("answer one");
      assertThat(listMessageTexts(completeTurn(session, "B"))).endsWith("A", "one", "B");
      return;
    }
    run.submitSteerWithoutNotification("B");
    steerAndAwaitDelivery(run, "C", first);
    first.finishResponse();
    ModelCall second = awaitNextCall();
    assertThat(listMessageTexts(second)).endsWith("A", "one", "B\n\nC");
    second.sendAnswer("two");
    assertThat(run.awaitSuccess()).containsExactly("answer one", "consume B, C", "answer two");
  }

  /**
   * The driver handles events in order, so streamed text confirms that the preceding steering
   * message was sent.
   */
  private static void steerAndAwaitDelivery(
      FakeExternalSession.Run run, String text, ModelCall call) {
    run.submitSteer(text);
    call.streamText("one");
    await().until(() -> !run.streamedText.isEmpty());
  }

  @Test
  void abort_closesModelCallAndDiscardsSteers() throws Exception {
    FakeExternalSession session = createSession();
    FakeExternalSession.Run run = session.submitPrompt("A");
    ModelCall call = awaitNextCall();
    steerAndAwaitDelivery(run, "never mind", call);
    List<ProcessHandle> before = listAgentProcesses();
    run.abort();
    call.getCancellation().get();
    run.awaitAborted();

    assertThat(listMessageTexts(completeTurn(session, "B")))
        .contains("A")
        .noneMatch(text -> text.contains("never mind"));
    assertThat(listAgentProcesses()).as("processes after the interrupt").containsAll(before);
  }

  @Test
  void run_processCrash_failsOneRunAndKeepsThread() throws Exception {
    FakeExternalSession session = createSession();
    completeTurn(session, "remember this");
    FakeExternalSession.Run crashedRun = session.submitPrompt("A");
    awaitNextCall();
    List<ProcessHandle> sessionProcesses = listAgentProcesses();
    FakeExternalSession.Run otherRun =
        new FakeExternalSession(runtime, "other").submitPrompt("unrelated");
    ModelCall otherCall = awaitNextCall();
    assertThat(listMessageTexts(otherCall)).doesNotContain("remember this");

    sessionProcesses.forEach(ProcessHandle::destroyForcibly);
    assertThat(crashedRun.awaitFailure()).hasMessage("the agent's process stopped");
    otherCall.sendAnswer("fine");
    assertThat(otherRun.awaitSuccess()).containsExactly("answer fine");
    assertThat(listMessageTexts(completeTurn(session, "B"))).contains("remember this");
  }

  @Test
  void run_afterRestart_resumesThreadOrSendsNotice() throws Exception {
    FakeExternalSession before = createSession();
    completeTurn(before, "remember this");
    runtime.close();
    createSession();
    FakeExternalSession after = before.withRuntime(runtime);
    assertThat(listMessageTexts(completeTurn(after, "B"))).endsWith("remember this", "noted", "B");

    after.state = after.state.replaceFirst(":.*", ":" + UUID.randomUUID());
    FakeExternalSession.Run run = after.submitPrompt("C");
    ModelCall call = awaitNextCall();
    call.sendAnswer("fresh");
    assertThat(listMessageTexts(call)).doesNotContain("remember this");
    assertThat(run.awaitSuccess().getFirst()).startsWith("notice The agent could not reopen");
  }

  @Test
  void run_modelTimeoutOrError_endsRunAndAllowsNext() throws Exception {
    FakeExternalSession session = createSession();
    FakeExternalSession.Run timedOutRun = session.submitPrompt("A");
    ModelCall call = awaitNextCall();
    await()
        .until(() -> {
          time.advance(PROGRESS_TIMEOUT.dividedBy(2));
          return call.getCancellation().isDone();
        });
    assertThat(timedOutRun.awaitFailure()).isInstanceOf(ProviderUnavailableException.class);

    FakeExternalSession.Run rejectedRun = session.submitPrompt("B");
    awaitNextCall().sendError(400, "the provider's own words");
    assertThat(rejectedRun.awaitFailure()).hasMessageNotContaining("own words");
    assertThat(rejectedRun.awaitFailure().getDetail()).contains("own words");
    assertThat(rejectedRun.streamedText).isEmpty();
    completeTurn(session, "C");
  }

  @Test
  void run_providerOutage_suspendsAndSendsPromptOnce() throws Exception {
    tools = Tools.READ;
    FakeExternalSession session = createSession();
    List<FakeModel.CallHandler> failures =
        List.of(
            call -> call.sendError(503, "down"),
            call -> call.sendError(529, "busy"),
            call -> call.sendRateLimitError("1"),
            ModelCall::disconnect);
    for (FakeModel.CallHandler failure : failures) {
      FakeExternalSession.Run run = session.submitPrompt("A");
      failure.handleCall(awaitNextCall());
      assertThat(run.awaitFailure())
          .as(run.awaitFailure().getDetail())
          .isInstanceOf(ProviderUnavailableException.class);
      session.resumed = true;
    }
    assertThat(session.providerReports).filteredOn("transient"::equals).hasSameSizeAs(failures);

    runtime.close();
    createSession();
    FakeExternalSession restarted = session.withRuntime(runtime);
    restarted.resumed = true;
    ModelCall recovered = completeTurn(restarted, "A");

    assertThat(listMessageTexts(recovered)).containsOnlyOnce("A").endsWith("A");
    assertThat(recovered.getToolNames()).anyMatch(name -> !name.equals(MESSAGE_USER_TOOL));
    assertThat(restarted.providerReports).containsExactly("success", "closed");
    assertThat(calls).as("retries by the agent").isEmpty();
  }

  @Test
  void run_outageAfterTool_continuesFromToolResult() throws Exception {
    tools = Tools.WRITE;
    FakeExternalSession session = createSession();
    FakeExternalSession.Run run = session.submitPrompt("A");
    callShell(awaitNextCall(), "echo $((6 * 7))");
    awaitNextCall().sendError(500, "down");
    assertThat(run.awaitFailure()).isInstanceOf(ProviderUnavailableException.class);

    session.resumed = true;
    ModelCall recovered = completeTurn(session, "A");

    assertThat(listMessageTexts(recovered)).containsOnlyOnce("A");
    assertThat(recovered.getLastText()).contains("42");
  }

  @Test
  void run_endlessOutput_failsAndClosesModelCall() throws Exception {
    FakeExternalSession.Run run = createSession().submitPrompt("A");
    ModelCall call = awaitNextCall();
    for (int i = 0; i < 101; i++) {
      call.streamText("many words".repeat(2000));
    }

    assertThat(run.awaitFailure()).hasMessage("the agent's reply is too long");
    call.getCancellation().get();
  }

  @Test
  void run_proxyAndPrivateCa_reachesModel() throws Exception {
    try (var proxy = FakeProxy.start()) {
      baseUrl = URI.create("https://model.test:" + baseUrl.getPort() + "/v1");
      network =
          new NetworkSettings(
              null,
              ProxyServer.parseUrl(proxy.getUrl()),
              List.of(),
              proxy.writeCaFile(tempDirectory),
              List.of());

      completeTurn(createSession(), "A");

      assertThat(proxy.getRequests()).contains("CONNECT model.test");
    }
  }

  @Test
  void run_tools_enabledOnlyForOwnerOfNewRun() throws Exception {
    tools = Tools.WRITE;
    FakeExternalSession session = createSession();
    FakeExternalSession.Run run = session.submitPrompt("A");
    callShell(awaitNextCall(), "echo $((6 * 7))");
    ModelCall second = awaitNextCall();
    assertThat(second.getLastText()).contains("42");
    second.sendAnswer("done");
    assertThat(run.awaitSuccess()).hasSize(3).endsWith("answer done");

    session.owner = false;
    assertThat(completeTurn(session, "B").getToolNames()).isSubsetOf(MESSAGE_USER_TOOL);

    session.owner = true;
    session.resumed = true;
    FakeExternalSession.Run resumed = session.submitPrompt("A");
    ModelCall third = awaitNextCall();
    assertThat(third.getToolNames()).isSubsetOf(MESSAGE_USER_TOOL);
    third.sendAnswer("as far as I know");
    assertThat(resumed.awaitSuccess().getFirst()).contains("outcome", "unknown");
  }

  /** Applies only to agents that request approval. */
  void verifyApprovalFlow() throws Exception {
    tools = Tools.READ;
    workspace = Files.createDirectory(tempDirectory.resolve("work"));
    FakeExternalSession session = createSession();
    for (boolean approved : List.of(true, false)) {

      FakeExternalSession.Run run = session.submitPrompt("make a file");
      awaitNextCall()
          .callTool(
              "exec_command",
              """
              {"cmd":"touch %s","sandbox_permissions":"require_escalated","justification":"test"}\
              """
                  .formatted(approved));
      assertThat(session.approvals.poll(10, TimeUnit.SECONDS)).contains("touch " + approved);
      session.decisions.add(approved);
      verifyRunAfterDecision(run, approved);
      assertThat(Files.exists(workspace.resolve(String.valueOf(approved)))).isEqualTo(approved);
    }
  }

  void verifyRunAfterDecision(FakeExternalSession.Run run, boolean approved) throws Exception {
    awaitNextCall().sendAnswer("done");
    assertThat(run.awaitSuccess()).endsWith("answer done");
  }
}
