package dev.laneway.webchat;

import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Reply;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One {@code agent} request. It streams {@code agent} events to the caller and ends with a second
 * response. Events that precede the first response are buffered.
 */
final class AgentCall {
  private final Client client;
  private final RunKey run;

  private final StringBuilder streamedText = new StringBuilder();
  private Reply.@Nullable Sequel sequel;
  private @Nullable ChatEvent terminalEvent;

  AgentCall(Client client, RunKey run) {
    this.client = client;
    this.run = run;
  }

  synchronized void onAccepted(Reply.Sequel sequel) {
    this.sequel = sequel;
    emitAgentEvent("lifecycle", Map.of("phase", "start"));
    if (!streamedText.isEmpty()) {
      emitText(streamedText.toString(), streamedText.toString());
    }
    if (terminalEvent != null) {
      sendFinalResponse(sequel, terminalEvent);
    }
  }

  synchronized void onDelta(String text, boolean restart, @Nullable String fullText) {
    if (restart) {
      streamedText.setLength(0);
    }
    streamedText.append(text);
    if (sequel != null && terminalEvent == null) {
      emitText(text, fullText);
    }
  }

  synchronized void onTerminalEvent(ChatEvent event) {
    if (terminalEvent == null) {
      terminalEvent = event;
      if (sequel != null) {
        sendFinalResponse(sequel, event);
      }
    }
  }

  private void sendFinalResponse(Reply.Sequel sequel, ChatEvent event) {
    if (event.state() != ChatEvent.State.FINAL) {
      String errorMessage = String.valueOf(event.errorMessage());
      emitAgentEvent("lifecycle", Map.of("phase", "error", "error", errorMessage));
      sequel.fail(new MethodException(MethodException.Code.UNAVAILABLE, errorMessage));
      return;
    }
    String text = event.extractText();
    if (text.length() > streamedText.length() && text.startsWith(streamedText.toString())) {
      emitText(text.substring(streamedText.length()), text);
    }
    emitAgentEvent("lifecycle", Map.of("phase", "end"));
    sequel.respond(
        Map.of(
            "runId",
            run.runId(),
            "status",
            "ok",
            "result",
            Map.of("payloads", List.of(Map.of("text", text)))));
  }

  private void emitText(String delta, @Nullable String fullText) {
    emitAgentEvent(
        "assistant",
        fullText == null ? Map.of("delta", delta) : Map.of("delta", delta, "text", fullText));
  }

  private void emitAgentEvent(String stream, Map<String, String> data) {
    client.emit(
        "agent",
        Map.of(
            "runId", run.runId(), "sessionKey", run.sessionKey(), "stream", stream, "data", data));
  }
}
