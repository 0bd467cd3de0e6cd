package dev.laneway.app.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.session.SessionKey;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;

/**
 * Completes {@code result} with the outcome of {@code runId}, and ignores other sessions' events.
 */
record SendResultListener(
    String runId,
    String session,
    CommandOutput output,
    CompletableFuture<SendResult> result,
    AtomicReference<JsonNode> lastAnswer)
    implements BiConsumer<String, JsonNode> {
  SendResultListener(String runId, String session, CommandOutput output) {
    this(runId, session, output, new CompletableFuture<>(), new AtomicReference<>());
  }

  private static String extractText(JsonNode payload) {
    return payload
        .at("/message/content")
        .valueStream()
        .map(part -> part.path("text").asText())
        .collect(joining());
  }

  @Override
  public void accept(String event, JsonNode payload) {
    String key = payload.path("sessionKey").asText();
    boolean isOwnSession =
        key.equalsIgnoreCase(session)
            || SessionKey.parse(key).filter(parsed -> parsed.scope().equals(session)).isPresent();
    if (!event.equals("chat") || !isOwnSession) {
      return;
    }
    if (!payload.has("outcome")) {
      if (payload.path("runId").asText().startsWith("notice-")
          && payload.path("state").asText().equals("final")) {
        output.printHint(extractText(payload));
      }
      return;
    }
    if (payload.has("message") && !payload.path("outcome").asText().equals("handled")) {
      lastAnswer.set(payload);
    }
    if (payload.path("runId").asText().equals(runId)) {
      // If several messages share one answer, only the first message's event contains it.
      JsonNode answerEvent =
          payload.path("outcome").asText().equals("answered")
              ? requireNonNullElse(lastAnswer.get(), payload)
              : payload;
      result.complete(
          new SendResult(
              key,
              runId,
              payload.path("outcome").asText(),
              extractText(answerEvent),
              payload.path("errorMessage").asText()));
    }
  }
}
