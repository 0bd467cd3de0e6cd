package dev.laneway.remote;

import static dev.laneway.fakes.remote.FakeRemoteAgent.sendDocument;
import static dev.laneway.fakes.remote.FakeRemoteAgent.sendEndlessly;
import static dev.laneway.fakes.remote.FakeRemoteAgent.sendEvents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.remote.FakeRemoteAgent;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.testkit.runtime.RuntimeGateway;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The A2A responses and faults that the SDK's server does not produce. */
final class A2aRuntimeTest extends ScriptedAgentFixture {
  private static final String WORKING =
      "{'result':{'task':{'id':'T','contextId':'C','status':{'state':'TASK_STATE_WORKING'}}}}";
  private static final String COMPLETED_TASK =
      "{'id':'T','contextId':'C','status':{'state':'TASK_STATE_COMPLETED'},'artifacts':[{'artifactId':'a','parts':[{'text':'done'}]}]}";
  private static final String MESSAGE =
      "{'result':{'message':{'role':'ROLE_AGENT','contextId':'C','parts':[{'text':'hi'}]}}}";

  @Override
  AgentRuntime createRuntime(AgentRuntimeContext context) {
    return RemotePlugin.createA2aRuntime(
        new RemotePlugin.A2aConfig(server.url(), SdkServer.HEADERS, Duration.ofHours(1), false),
        context);
  }

  @Test
  void run_malformedOrEndlessOutput_failsOnlyItsMessage() throws Exception {
    assertFailure(sendEvents("<html>"), "malformed output", "<html>");
    assertFailure(sendEvents("{'result':{'kind':'task'}}"), "malformed output", "no task, message");
    assertFailure(sendEvents(), "malformed output", "neither a task nor a message");
    assertFailure(
        sendDocument(200, "{'error':{'code':-32602,'message':'bad'}}"), "rejected", "bad");
    assertFailure(sendDocument(401, "no"), "(401)", "runtime.headers");
    assertThat(runTurn("question", sendEvents(MESSAGE)).text()).isEqualTo("hi");

    assertFailure(
        sendEndlessly(WORKING, "data: " + WORKING + "\n\n"),
        "too much output",
        "events without content");
    await().until(() -> listRequestFields("/method").getLast().equals("CancelTask"));
  }

  @Test
  void run_unavailableThenAvailable_repeatsSameMessageWithoutNotice() throws Exception {
    assertThat(runTurn("question", sendDocument(503, "down"), sendEvents(MESSAGE)).text())
        .isEqualTo("hi");

    assertThat(Set.copyOf(listRequestFields("/params/message/messageId"))).hasSize(1);
    assertThat(gateway.listEvents(SessionEvent.Notice.class)).isEmpty();
  }

  @Test
  void run_streamEndsEarly_readsTaskAndAttachesFiles() throws Exception {
    String task =
        COMPLETED_TASK.replace(
            "{'text':'done'}", "{'data':{'n':1}},{'raw':'aGk=','filename':'../a.txt'}");

    RuntimeGateway.Result result =
        runTurn(
            "question",
            sendEvents(WORKING),
            sendDocument(200, "{'error':{'code':-32004}}"),
            sendDocument(200, "{'result':" + task + "}"));

    assertThat(listRequestFields("/method"))
        .containsExactly("SendStreamingMessage", "SubscribeToTask", "GetTask");
    assertThat(result.text()).isEqualTo("```json\n{\"n\":1}\n```");
    assertThat(result.files()).extracting(StoredFile::name).containsExactly(".._a.txt");
  }

  @Test
  void run_cardWithoutStreaming_pollsTaskWithTenant() throws Exception {
    server.replaceCard(
        "{'supportedInterfaces':[{'url':'/','protocolBinding':'JSONRPC','protocolVersion':'1.0','tenant':'t'}]}");

    assertThat(
            runTurn(
                    "question",
                    sendDocument(200, WORKING),
                    sendDocument(200, "{'result':" + COMPLETED_TASK + "}"))
                .text())
        .isEqualTo("done");

    assertThat(listRequestFields("/method")).containsExactly("SendMessage", "GetTask");
    assertThat(listRequestFields("/params/tenant")).containsOnly("t");
  }

  @Test
  void run_cardNamesOtherOrigin_sendsItNoHeaders() throws Exception {
    try (var other = new FakeRemoteAgent()) {
      server.replaceCard(
          "{'supportedInterfaces':[{'url':'%s','protocolBinding':'JSONRPC','protocolVersion':'1.0'}]}"
              .formatted(other.url()));

      assertFailure(sendEvents(MESSAGE), "not configured correctly", "another origin");
      assertThat(other.getRequests()).isEmpty();
    }
  }

  @Test
  void stop_beforeTaskIsNamed_cancelsItOnceNamed() throws Exception {
    var release = new CompletableFuture<Boolean>();
    server.enqueueScripts(delayScript(release, sendEvents(WORKING)));
    gateway.sendMessage("chat", "question");
    awaitRequestCount(1);

    gateway.sendMessage("chat", "/stop");
    release.complete(true);

    awaitRequestCount(2);
    assertThat(listRequestFields("/method").getLast()).isEqualTo("CancelTask");
    assertThat(listRequestFields("/params/id").getLast()).isEqualTo("T");
  }

  /**
   * Restarts the gateway before the server has named the task. The next search finds the task if
   * {@code isListed}.
   */
  private RuntimeGateway.Result restartBeforeTaskIsNamed(
      boolean isListed, FakeRemoteAgent.Script next) throws Exception {
    var release = new CompletableFuture<Boolean>();
    server.enqueueScripts(delayScript(release, sendEvents()));
    RuntimeGateway.SentMessage message = gateway.sendMessage("chat", "question");
    awaitRequestCount(1);
    String listedId =
        isListed ? listRequestFields("/params/message/messageId").getFirst() : "other";
    server.enqueueScripts(
        sendDocument(
            200, "{'result':{'tasks':[{'id':'T','history':[{'messageId':'" + listedId + "'}]}]}}"),
        next);
    restartGateway();
    release.complete(true);
    return gateway.awaitResult(message);
  }

  @Test
  void restart_taskIdNotStored_findsTaskByMessageId() throws Exception {
    assertThat(
            restartBeforeTaskIsNamed(true, sendDocument(200, "{'result':" + COMPLETED_TASK + "}"))
                .text())
        .isEqualTo("done");

    assertThat(listRequestFields("/method"))
        .containsExactly("SendStreamingMessage", "ListTasks", "GetTask");
  }

  @Test
  void restart_taskNotFound_repeatsSameMessageWithNotice() throws Exception {
    assertThat(restartBeforeTaskIsNamed(false, sendEvents(MESSAGE)).text()).isEqualTo("hi");

    List<String> messageIds = listRequestFields("/params/message/messageId");
    assertThat(messageIds.getLast()).isEqualTo(messageIds.getFirst());
    assertThat(gateway.listEvents(SessionEvent.Notice.class))
        .singleElement()
        .asString()
        .contains("sent again");
  }
}
