package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.support.Json;
import dev.laneway.support.agent.TurnInput;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The session's history as AG-UI messages. Their ids are stable, and the agent's own messages keep
 * the ids that it gave them, because servers that keep a thread merge it by id.
 *
 * @param items the entries that are sent
 * @param isTruncated true if earlier entries of the model's context are left out
 */
record AgUiHistory(RemoteTurn turn, List<HistoryItem> items, boolean isTruncated) {
  private static final int MAX_ENTRY_COUNT = 200;

  static AgUiHistory read(RemoteTurn turn) {
    List<HistoryItem> items =
        turn.getRun().readHistory().stream()
            .filter(item -> !(item.entry() instanceof Entry.Compaction))
            .toList();
    var history = new AgUiHistory(turn, items, false);
    while (history.items.size() > MAX_ENTRY_COUNT && history.hasEarlierTurns()) {
      history = history.dropOlderHalf();
    }
    return history;
  }

  private int countEarlierEntries() {
    // A resumed run can have entries after its prompt.
    return Math.max(
        0,
        items.stream()
            .map(HistoryItem::entry)
            .toList()
            .lastIndexOf(turn.getRun().getPrompt().getFirst()));
  }

  boolean hasEarlierTurns() {
    return countEarlierEntries() > 0;
  }

  AgUiHistory dropOlderHalf() {
    int earlierCount = countEarlierEntries();
    int start = Math.ceilDiv(earlierCount, 2);
    while (start < earlierCount && !(items.get(start).entry() instanceof Entry.User)) {
      start++;
    }
    return new AgUiHistory(turn, items.subList(start, items.size()), true);
  }

  /** Removes the dropped entries from the model's context, so that later turns do not read them. */
  void saveWindow() throws InterruptedException {
    if (isTruncated) {
      turn.getRun()
          .commitCompaction(
              "Earlier messages are no longer sent to the agent.", items.getFirst().position() - 1);
    }
  }

  ArrayNode encodeMessages() {
    ArrayNode messages = Json.MAPPER.createArrayNode();
    JsonNode remoteIds = MissingNode.getInstance();
    for (HistoryItem item : items) {
      String id = turn.getState().contextId() + "-" + item.position();
      switch (item.entry()) {
        case Entry.User user -> messages.add(encodeUserMessage(id, user));
        case Entry.Assistant assistant -> {
          remoteIds = decodeMessageIds(assistant);
          if (!assistant.text().isBlank() || !assistant.calls().isEmpty()) {
            messages.add(encodeAssistantMessage(remoteIds.path("messageId").asText(id), assistant));
          }
        }
        case Entry.ToolResult result ->
            messages
                .addObject()
                .put("id", remoteIds.path("resultIds").path(result.callId()).asText(id))
                .put("role", "tool")
                .put("toolCallId", result.callId())
                .put("content", result.text());
        default ->
            messages
                .addObject()
                .put("id", id)
                .put("role", "assistant")
                .put("content", "[The request above was stopped or superseded.]");
      }
    }
    return messages;
  }

  /** Attachments are sent only in their own turn, which bounds the request's size. */
  private ObjectNode encodeUserMessage(String id, Entry.User user) {
    ObjectNode message = Json.MAPPER.createObjectNode().put("id", id).put("role", "user");
    if (user.files().isEmpty() || !turn.getRun().getPrompt().contains(user)) {
      return message.put(
          "content",
          user.prompt()
              + user.files().stream()
                  .map(file -> "\n[Attached earlier: " + file.name() + "]")
                  .collect(Collectors.joining()));
    }
    TurnInput input = TurnInput.of(List.of(user), turn.getRun());
    if (input.images().isEmpty()) {
      return message.put("content", input.text());
    }
    ArrayNode parts = message.putArray("content");
    parts.addObject().put("type", "text").put("text", input.text());
    input
        .images()
        .forEach(image ->
            parts
                .addObject()
                .put("type", "image")
                .putObject("source")
                .put("type", "data")
                .put("value", image.base64())
                .put("mimeType", image.mediaType()));
    return message;
  }

  private static ObjectNode encodeAssistantMessage(String id, Entry.Assistant assistant) {
    ObjectNode message = Json.MAPPER.createObjectNode().put("id", id).put("role", "assistant");
    assistant
        .calls()
        .forEach(call ->
            message
                .withArrayProperty("toolCalls")
                .addObject()
                .put("id", call.id())
                .put("type", "function")
                .putObject("function")
                .put("name", call.name())
                .put("arguments", call.arguments()));
    return assistant.text().isBlank() ? message : message.put("content", assistant.text());
  }

  /**
   * Returns the provider data of an assistant entry: the agent's ids of that message and, by call
   * id, of its tool results.
   */
  static String encodeMessageIds(RemoteTurn turn, String messageId, Map<String, String> resultIds) {
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("agUiThread", turn.getState().contextId())
            .put("messageId", messageId);
    resultIds.forEach(json.putObject("resultIds")::put);
    return json.toString();
  }

  private JsonNode decodeMessageIds(Entry.Assistant assistant) {
    JsonNode json = Json.parseOrMissing(assistant.providerData().getBytes(StandardCharsets.UTF_8));
    return json.path("agUiThread").asText().equals(turn.getState().contextId())
        ? json
        : MissingNode.getInstance();
  }
}
