package dev.laneway.benchmarks.scaling;

import static dev.laneway.benchmarks.scaling.FeatureScaling.measureFeature;
import static dev.laneway.benchmarks.scaling.ScalingFixture.ANSWER;
import static dev.laneway.benchmarks.scaling.ScalingFixture.OWNER;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import dev.laneway.fakes.remote.FakeRemoteAgent;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** The features whose input is a number of waiting messages. */
record QueueCases(ScalingFixture fixture, FakeRemoteAgent remoteAgent) {
  static void measureAll(Path launcher) throws Exception {
    try (var fixture = new ScalingFixture(launcher);
        var tools = new ToolServer(1, 0);
        var remoteAgent = new FakeRemoteAgent()) {
      fixture.gateway.configure(
          "{agents: {list: [{id: 'main'}, {id: 'a2a', runtime: {type: 'a2a', url: '%s'}}]}}"
              .formatted(remoteAgent.url()));
      fixture.start(tools.formatConfig());
      var cases = new QueueCases(fixture, remoteAgent);
      measureFeature("Fair lanes: waiting senders", 100, (count, _) -> cases.drainLane(count));
      measureFeature("Suspension: senders in an outage", 100, cases::recoverFromOutage);
      measureFeature("retry --since: failed chats", 100, cases::retryChats);
      measureFeature("retry --since: failures in one session", 100, cases::retrySession);
      measureFeature(
          "Approvals by button: pending requests", 100, (count, _) -> cases.approveRequests(count));
    }
  }

  private void drainLane(int senderCount) throws InterruptedException {
    var allStored = new CountDownLatch(1);
    fixture.model.setHandler(call -> {
      allStored.await();
      call.sendAnswer(ANSWER);
    });
    fixture.sendFromNewUsers(senderCount);
    allStored.countDown();
    fixture.awaitSends(ANSWER, senderCount);
  }

  private void recoverFromOutage(int senderCount, Stopwatch stopwatch) throws InterruptedException {
    fixture.model.setHandler(call -> call.sendError(503, "overloaded"));
    fixture.sendFromNewUsers(senderCount);
    // The wait for the next probe is a delay, not work.
    stopwatch.stop();
    fixture.enableAnswers();
    fixture.awaitSends(ANSWER, 1);
    stopwatch.start();
    fixture.awaitSends(ANSWER, senderCount - 1);
  }

  private void retryChats(int chatCount, Stopwatch stopwatch) throws InterruptedException {
    fixture.model.setHandler(call -> call.sendError(400, "invalid request"));
    Instant since = Instant.now();
    fixture.sendFromNewUsers(chatCount);
    fixture.awaitSends("No answer", chatCount);
    fixture.enableAnswers();
    retrySince(since, stopwatch);
    fixture.awaitSends(ANSWER, chatCount);
  }

  /**
   * An A2A agent is sent no history, whose growth would dominate. It fails while it has no script.
   */
  private void retrySession(int messageCount, Stopwatch stopwatch) throws InterruptedException {
    Instant since = Instant.now();
    String sessionKey = fixture.createSessionKey("a2a");
    for (int index = 0; index < messageCount; index++) {
      fixture.sendWebMessage(sessionKey, List.of());
      fixture.awaitWebOutcome("failed");
    }
    for (int index = 0; index < messageCount; index++) {
      remoteAgent.enqueueScripts(
          FakeRemoteAgent.sendEvents(
              "{'result':{'message':{'role':'ROLE_AGENT','parts':[{'text':'" + ANSWER + "'}]}}}"));
    }
    retrySince(since, stopwatch);
    for (int index = 0; index < messageCount; index++) {
      fixture.awaitWebOutcome(ANSWER);
    }
  }

  private void retrySince(Instant since, Stopwatch stopwatch) {
    stopwatch.reset().start();
    fixture.runCommand("retry", "--since", since.toString());
  }

  private void approveRequests(int requestCount) throws InterruptedException {
    // An owner can be asked only in an existing chat.
    fixture.sendTelegramMessage(OWNER, OWNER, "/whoami");
    fixture.model.setHandler(call -> {
      if (call.getLastText().equals("executed")) {
        call.sendAnswer(ANSWER);
      } else {
        call.callTool("test__tool0", "{}");
      }
    });
    fixture.sendFromNewUsers(requestCount);
    for (SentTelegramMessage request : fixture.awaitSends("/approve", requestCount)) {
      JsonNode button = fixture.telegram.getChats().listButtons(request.id()).getFirst();
      fixture.telegram.pressButton(request, OWNER, button.path("callback_data").asText());
    }
    fixture.awaitSends(ANSWER, requestCount);
  }
}
