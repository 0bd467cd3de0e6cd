package dev.laneway.store;

import static dev.laneway.store.JsonTrees.createObject;
import static dev.laneway.store.JsonTrees.createVariant;
import static dev.laneway.store.JsonTrees.encodeAll;
import static dev.laneway.store.JsonTrees.getBoolean;
import static dev.laneway.store.JsonTrees.getList;
import static dev.laneway.store.JsonTrees.getLong;
import static dev.laneway.store.JsonTrees.getString;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.model.DeliveryTarget;
import java.util.List;

/** The JSON format of the notifications that one transaction broadcasts. */
final class NotificationCodec {
  private NotificationCodec() {}

  static String encode(List<ClusterNotification> notifications) {
    return JsonTrees.writeAscii(
        createObject()
            .putPOJO(
                "notifications", encodeAll(notifications, NotificationCodec::encodeNotification)));
  }

  static List<ClusterNotification> decode(String json) {
    return JsonTrees.decodeClusterMessage(
        json, batch -> getList(batch, "notifications", NotificationCodec::decodeNotification));
  }

  private static ObjectNode encodeNotification(ClusterNotification notification) {
    return switch (notification) {
      case ClusterNotification.Event(var event) ->
          createVariant("session_event").putPOJO("event", SessionEventCodec.encode(event));
      case ClusterNotification.SessionChanged(var sessionKey, var change) ->
          createVariant("session_changed")
              .put("sessionKey", sessionKey)
              .put("deleted", change == SessionChange.DELETED);
      case ClusterNotification.RequestPending(var sessionKey) ->
          createVariant("request_pending").put("sessionKey", sessionKey);
      case ClusterNotification.RequestCompleted(long number, var result) ->
          createVariant("request_completed")
              .put("number", number)
              .putPOJO("messageIds", result.messageIds())
              .put("denied", result.denied())
              .put("ambiguous", result.ambiguous())
              .put("discardedChunkCount", result.discardedChunkCount());
      case ClusterNotification.LaneWorkAvailable(var lane) ->
          createVariant("lane_work_available").put("lane", lane);

      case ClusterNotification.OutboxChanged(var key) ->
          createVariant("outbox_changed").setAll(MessageJson.encodeChat(key.account(), key.chat()));
      case ClusterNotification.Typing(var target) -> encodeTarget("typing", target);
      case ClusterNotification.React(var target, var reaction) ->
          encodeTarget("reaction", target).put("reaction", StoredCodes.REACTION.encode(reaction));
      case ClusterNotification.StreamStarted(var target) -> encodeTarget("stream_started", target);
      case ClusterNotification.StreamChanged(var sessionKey, var change, var text) ->
          createVariant("stream_changed")
              .put("sessionKey", sessionKey)
              .put("change", StoredCodes.STREAM_CHANGE.encode(change))
              .put("text", text);
      case ClusterNotification.StreamCommitted(var sessionKey, var rows) ->
          createVariant("stream_committed").put("sessionKey", sessionKey).putPOJO("rows", rows);
    };
  }

  private static ClusterNotification decodeNotification(JsonNode json) {
    return switch (getString(json, "type")) {
      case "session_event" ->
          new ClusterNotification.Event(SessionEventCodec.decode(json.path("event")));
      case "session_changed" ->
          new ClusterNotification.SessionChanged(
              getString(json, "sessionKey"),
              getBoolean(json, "deleted") ? SessionChange.DELETED : SessionChange.UPDATED);
      case "request_pending" ->
          new ClusterNotification.RequestPending(getString(json, "sessionKey"));
      case "request_completed" ->
          new ClusterNotification.RequestCompleted(
              getLong(json, "number"),
              new Stopped(
                  getList(json, "messageIds", JsonNode::asText),
                  getBoolean(json, "denied"),
                  getBoolean(json, "ambiguous"),
                  (int) getLong(json, "discardedChunkCount")));
      case "lane_work_available" ->
          new ClusterNotification.LaneWorkAvailable(getString(json, "lane"));

      case "outbox_changed" ->
          new ClusterNotification.OutboxChanged(
              new OutboxTable.ChatKey(MessageJson.decodeAccount(json), getString(json, "chat")));
      case "typing" -> new ClusterNotification.Typing(decodeTarget(json));
      case "reaction" ->
          new ClusterNotification.React(
              decodeTarget(json), StoredCodes.REACTION.decode(getString(json, "reaction")));
      case "stream_started" -> new ClusterNotification.StreamStarted(decodeTarget(json));
      case "stream_changed" ->
          new ClusterNotification.StreamChanged(
              getString(json, "sessionKey"),
              StoredCodes.STREAM_CHANGE.decode(getString(json, "change")),
              getString(json, "text"));
      case "stream_committed" ->
          new ClusterNotification.StreamCommitted(
              getString(json, "sessionKey"), getList(json, "rows", JsonNode::asLong));
      default -> throw JsonTrees.createUnknownTypeException(json);
    };
  }

  private static ObjectNode encodeTarget(String type, DeliveryTarget target) {
    return createVariant(type)
        .put("sessionKey", target.sessionKey())
        .put("messageNumber", target.messageNumber())
        .putPOJO("source", MessageJson.encodeSource(target.source()))
        .put("fromUser", target.fromUser());
  }

  private static DeliveryTarget decodeTarget(JsonNode json) {
    return new DeliveryTarget(
        getString(json, "sessionKey"),
        getLong(json, "messageNumber"),
        MessageJson.decodeSource(json.path("source")),
        getBoolean(json, "fromUser"));
  }
}
