package dev.laneway.store;

import static dev.laneway.store.JsonTrees.createVariant;
import static dev.laneway.store.JsonTrees.getBoolean;
import static dev.laneway.store.JsonTrees.getList;
import static dev.laneway.store.JsonTrees.getLong;
import static dev.laneway.store.JsonTrees.getNullableString;
import static dev.laneway.store.JsonTrees.getString;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionEvent;
import java.time.Instant;

/** The JSON format of a session event in a notification. */
final class SessionEventCodec {
  private SessionEventCodec() {}

  static ObjectNode encode(SessionEvent event) {
    ObjectNode json =
        switch (event) {
          case SessionEvent.MessageChanged(var status) -> encodeStatus("message_changed", status);
          case SessionEvent.MessageEnded(var status, var answer) ->
              encodeStatus("message_ended", status)
                  .putPOJO("answer", answer == null ? null : encodeEntry(answer));
          case SessionEvent.Delta(_, var messageId, int offset, var text) ->
              createVariant("delta")
                  .put("messageId", messageId)
                  .put("offset", offset)
                  .put("text", text);
          case SessionEvent.ToolStarted(_, var messageId, var tool) ->
              createVariant("tool_started").put("messageId", messageId).put("tool", tool);
          case SessionEvent.Appended(_, var item) ->
              createVariant("appended")
                  .put("index", item.position())
                  .put("at", item.at().toString())
                  .putPOJO("entry", encodeEntry(item.entry()));
          case SessionEvent.Notice(_, var text) -> createVariant("notice").put("text", text);
        };
    return json.put("sessionKey", event.sessionKey());
  }

  static SessionEvent decode(JsonNode json) {
    String sessionKey = getString(json, "sessionKey");
    return switch (getString(json, "type")) {
      case "message_changed" -> new SessionEvent.MessageChanged(decodeStatus(json));
      case "message_ended" ->
          new SessionEvent.MessageEnded(
              decodeStatus(json),
              json.hasNonNull("answer") ? decodeAssistant(json.path("answer")) : null);
      case "delta" ->
          new SessionEvent.Delta(
              sessionKey,
              getString(json, "messageId"),
              (int) getLong(json, "offset"),
              getString(json, "text"));
      case "tool_started" ->
          new SessionEvent.ToolStarted(
              sessionKey, getString(json, "messageId"), getString(json, "tool"));
      case "appended" ->
          new SessionEvent.Appended(
              sessionKey,
              new HistoryItem(
                  getLong(json, "index"),
                  Instant.parse(getString(json, "at")),
                  decodeEntry(json.path("entry"))));
      case "notice" -> new SessionEvent.Notice(sessionKey, getString(json, "text"));
      default -> throw JsonTrees.createUnknownTypeException(json);
    };
  }

  private static ObjectNode encodeStatus(String type, MessageStatus status) {
    Outcome outcome = status.outcome();
    return createVariant(type)
        .put("number", status.number())
        .put("channel", status.channel())
        .put("id", status.id())
        .put("senderId", status.senderId())
        .put("senderName", status.senderName())
        .put("text", status.text())
        .put("receivedAt", status.receivedAt().toString())
        .put("mode", status.mode())
        .put("phase", StoredCodes.PHASE.encode(status.phase()))
        .put("outcome", outcome == null ? null : StoredCodes.OUTCOME.encode(outcome))
        .put("reason", status.reason())
        .put("notice", status.notice());
  }

  private static MessageStatus decodeStatus(JsonNode json) {
    String outcome = getNullableString(json, "outcome");
    return new MessageStatus(
        getLong(json, "number"),
        getString(json, "sessionKey"),
        getString(json, "channel"),
        getString(json, "id"),
        getString(json, "senderId"),
        getString(json, "senderName"),
        getString(json, "text"),
        Instant.parse(getString(json, "receivedAt")),
        getString(json, "mode"),
        StoredCodes.PHASE.decode(getString(json, "phase")),
        outcome == null ? null : StoredCodes.OUTCOME.decode(outcome),
        getString(json, "reason"),
        getString(json, "notice"));
  }

  private static ObjectNode encodeEntry(Entry entry) {
    ObjectNode json = createVariant(StoredCodes.ENTRY_KIND.encode(EntryKind.of(entry)));
    return switch (entry) {
      case Entry.User user ->
          json.put("messageId", user.messageId())
              .put("senderName", user.senderName())
              .put("context", user.context())
              .put("text", user.text())
              .putPOJO("files", JsonArrayCodec.FILES.toTrees(user.files()));
      case Entry.Assistant assistant ->
          json.put("messageId", assistant.messageId())
              .put("text", assistant.text())
              .putPOJO("calls", JsonArrayCodec.TOOL_CALLS.toTrees(assistant.calls()))
              .putPOJO("files", JsonArrayCodec.FILES.toTrees(assistant.files()));
      case Entry.ToolResult result ->
          json.put("callId", result.callId())
              .put("tool", result.tool())
              .put("text", result.text())
              .put("error", result.error());
      case Entry.Unfinished(var messageId, var text) ->
          json.put("messageId", messageId).put("text", text);
      case Entry.Compaction(var summary) -> json.put("text", summary);
      case Entry.Reset() -> json;
    };
  }

  private static Entry decodeEntry(JsonNode json) {
    return switch (StoredCodes.ENTRY_KIND.decode(getString(json, "type"))) {
      case USER ->
          new Entry.User(
              getString(json, "messageId"),
              getString(json, "senderName"),
              getString(json, "context"),
              getString(json, "text"),
              getList(json, "files", JsonArrayCodec.FILES::fromTree));
      case ASSISTANT -> decodeAssistant(json);
      case TOOL_RESULT ->
          new Entry.ToolResult(
              getString(json, "callId"),
              getString(json, "tool"),
              getString(json, "text"),
              getBoolean(json, "error"));
      case UNFINISHED ->
          new Entry.Unfinished(getString(json, "messageId"), getString(json, "text"));
      case COMPACTION -> new Entry.Compaction(getString(json, "text"));
      case RESET -> new Entry.Reset();
    };
  }

  private static Entry.Assistant decodeAssistant(JsonNode json) {
    return new Entry.Assistant(
        getString(json, "messageId"),
        getString(json, "text"),
        getList(json, "calls", JsonArrayCodec.TOOL_CALLS::fromTree),
        getList(json, "files", JsonArrayCodec.FILES::fromTree));
  }
}
