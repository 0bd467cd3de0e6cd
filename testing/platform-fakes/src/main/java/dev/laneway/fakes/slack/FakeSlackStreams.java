package dev.laneway.fakes.slack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Implements the streaming methods. A stream is a message with a {@code streaming_state}, in a
 * thread, that accepts either {@code chunks} or {@code markdown_text}, whichever it started with.
 */
final class FakeSlackStreams {
  static final String IN_PROGRESS = "in_progress";
  private static final int MAX_TEXT_LENGTH = 12_000;
  private static final Pattern MENTION = Pattern.compile("<[!@]|@(here|channel|everyone)");

  private final Set<String> chunkStreams = ConcurrentHashMap.newKeySet();
  private final Set<String> userStoppedStreams = ConcurrentHashMap.newKeySet();
  private final FakeSlackWorkspace workspace;
  private final Consumer<String> violationListener;

  FakeSlackStreams(FakeSlackWorkspace workspace, Consumer<String> violationListener) {
    this.workspace = workspace;
    this.violationListener = violationListener;
  }

  /** Validates {@code chat.startStream}, and adds its first content to {@code message}. */
  ObjectNode initializeStream(ObjectNode message, Map<String, String> form) {
    WebApiError.require(form.containsKey("thread_ts"), "invalid_thread_ts");
    if (!form.getOrDefault("channel", "").startsWith("D")) {
      WebApiError.require(
          form.getOrDefault("recipient_user_id", "").matches("[UW][A-Z0-9]+"),
          "missing_recipient_user_id");
      WebApiError.require(
          FakeSlack.TEAM.equals(form.get("recipient_team_id")), "missing_recipient_team_id");
    }
    appendContent(message.put("text", "").put("streaming_state", IN_PROGRESS), form);
    return message;
  }

  void recordMode(String ts, Map<String, String> form) {
    if (form.containsKey("chunks")) {
      chunkStreams.add(ts);
    }
  }

  /** Executes {@code chat.appendStream}, or {@code chat.stopStream} if {@code stop} is true. */
  ObjectNode continueStream(String chat, String ts, Map<String, String> form, boolean stop) {
    return workspace.updateMessage(
        chat,
        ts,
        message -> {
          WebApiError.require(!userStoppedStreams.contains(ts), "stopped_by_user");
          WebApiError.require(isStreaming(message), "message_not_in_streaming_state");
          WebApiError.require(
              !form.containsKey(chunkStreams.contains(ts) ? "markdown_text" : "chunks"),
              "streaming_mode_mismatch");
          appendContent(message, form);
          if (stop) {
            message.put("streaming_state", "completed");
            if (form.containsKey("metadata")) {
              message.set("metadata", Json.parse(form.get("metadata")));
            }
          }
        });
  }

  /** Ends the open streams of {@code thread} without the app, and returns their timestamps. */
  List<String> interruptStreams(String chat, String thread, boolean byUser) {
    List<String> open =
        workspace.listMessages(chat).stream()
            .filter(message ->
                isStreaming(message) && message.path("thread_ts").asText().equals(thread))
            .map(message -> message.path("ts").asText())
            .toList();
    open.forEach(ts ->
        workspace.updateMessage(chat, ts, message -> message.put("streaming_state", "completed")));
    if (byUser) {
      userStoppedStreams.addAll(open);
    }
    return open;
  }

  static boolean isStreaming(JsonNode message) {
    return message.path("streaming_state").asText().equals(IN_PROGRESS);
  }

  private void appendContent(ObjectNode message, Map<String, String> form) {
    var text =
        new StringBuilder(message.path("text").asText())
            .append(form.getOrDefault("markdown_text", ""));
    for (JsonNode chunk : Json.parse(form.getOrDefault("chunks", "[]"))) {
      switch (chunk.path("type").asText()) {
        case "markdown_text" -> text.append(chunk.path("text").asText());
        case "task_update" ->
            message
                .withObjectProperty("tasks")
                .put(
                    chunk.path("id").asText(),
                    chunk.path("title").asText() + ": " + chunk.path("status").asText());
        default -> throw new WebApiError("invalid_chunks");
      }
    }
    WebApiError.require(text.length() <= MAX_TEXT_LENGTH, "msg_too_long");
    if (MENTION.matcher(text).find()) {
      violationListener.accept("streamed text could notify users: " + text);
    }
    message.put("text", text.toString());
  }
}
