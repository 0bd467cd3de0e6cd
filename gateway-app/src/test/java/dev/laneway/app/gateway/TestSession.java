package dev.laneway.app.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A new session on a gateway whose model calls the test answers. */
final class TestSession {
  final String key = "agent:main:" + UUID.randomUUID();
  private final GatewayProcess gateway;
  private final FakeModel model;

  TestSession(GatewayProcess gateway, FakeModel model) {
    this.gateway = gateway;
    this.model = model;
  }

  /** Sends each text with a run id derived from it, by which {@link #awaitEndState} finds it. */
  void sendMessages(String... texts) {
    for (String text : texts) {
      gateway.getClient().sendMessage(key, text, toRunId(text));
    }
  }

  TestSession runCommand(String text) {
    gateway.getClient().sendAndAwaitReply(key, text);
    return this;
  }

  /** Starts a run and returns its unanswered model call. */
  ModelCall startRun() throws InterruptedException {
    sendMessages("first");
    return model.awaitNextCall();
  }

  /** Answers the next model call and returns the user text after its last assistant message. */
  String answerNextCall() throws InterruptedException {
    ModelCall call = model.awaitNextCall();
    call.sendAnswer("done");
    return getTrailingUserText(call);
  }

  static String getTrailingUserText(ModelCall call) {
    return call.getMessages().reversed().stream()
        .takeWhile(turn -> turn.role().equals("user"))
        .map(ModelCall.RequestMessage::text)
        .reduce("", (later, earlier) -> earlier + "\n" + later)
        .strip();
  }

  /** Waits for the terminal event of the message with {@code text} and returns its state. */
  String awaitEndState(String text) {
    return gateway.getClient().awaitTerminalEvent(toRunId(text)).path("state").asText();
  }

  JsonNode abortMessage(String text) {
    return gateway
        .getClient()
        .callMethod("chat.abort", Map.of("sessionKey", key, "runId", toRunId(text)));
  }

  List<String> readHistory() {
    return gateway
        .getClient()
        .callMethod("chat.history", Map.of("sessionKey", key))
        .path("messages")
        .valueStream()
        .map(message -> message.path("role").asText() + ": " + GatewayClient.extractText(message))
        .toList();
  }

  String toRunId(String text) {
    return UUID.nameUUIDFromBytes((key + text).getBytes(StandardCharsets.UTF_8)).toString();
  }
}
