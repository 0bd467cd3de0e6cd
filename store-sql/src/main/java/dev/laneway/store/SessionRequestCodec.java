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
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.Requester;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.SessionRequest;
import java.time.Instant;
import java.util.Base64;

/**
 * The JSON format of {@code forwarded_requests.body}. Changing a literal here requires a migration.
 */
final class SessionRequestCodec {
  private SessionRequestCodec() {}

  static String encode(SessionRequest request) {
    return JsonTrees.writeAscii(
        switch (request) {
          case SessionRequest.Deliver(
                  AdmittedMessage(var sessionKey, var source, var content),
                  var attachments) ->
              createVariant("deliver")
                  .put("sessionKey", sessionKey)
                  .putPOJO("source", MessageJson.encodeSource(source))
                  .putPOJO("content", MessageJson.encodeContent(content))
                  .putPOJO(
                      "attachments", encodeAll(attachments, SessionRequestCodec::encodeAttachment));
          case SessionRequest.EnqueueStored(long number) ->
              createVariant("enqueue_stored").put("number", number);
          case SessionRequest.Retry(long number, var failedAt, var requestedBy) ->
              createVariant("retry")
                  .put("number", number)
                  .put("failedAt", failedAt.toEpochMilli())
                  .put("requestedBy", requestedBy);
          case SessionRequest.RefundAttempt() -> createVariant("refund_attempt");
          case SessionRequest.Rename(var title) -> createVariant("rename").put("title", title);
          case SessionRequest.Stop(var requester) -> createCancellation("stop", requester);
          case SessionRequest.Cancel(var messageId, var requester) ->
              createCancellation("cancel", requester).put("messageId", messageId);
          case SessionRequest.CancelByNumber(long number, var requester) ->
              createCancellation("cancel_by_number", requester).put("number", number);
          case SessionRequest.Edit(var key, var text) ->
              createVariant("edit")
                  .putPOJO("message", MessageJson.encodeKey(key))
                  .put("text", text);
          case SessionRequest.Delete(var key) ->
              createVariant("delete").putPOJO("message", MessageJson.encodeKey(key));
        });
  }

  static SessionRequest decode(String json) {
    return JsonTrees.decodeClusterMessage(json, SessionRequestCodec::decodeRequest);
  }

  private static SessionRequest decodeRequest(JsonNode json) {
    return switch (getString(json, "type")) {
      case "deliver" ->
          new SessionRequest.Deliver(
              new AdmittedMessage(
                  getString(json, "sessionKey"),
                  MessageJson.decodeSource(json.path("source")),
                  MessageJson.decodeContent(json.path("content"))),
              getList(json, "attachments", SessionRequestCodec::decodeAttachment));
      case "enqueue_stored" -> new SessionRequest.EnqueueStored(getLong(json, "number"));
      case "retry" ->
          new SessionRequest.Retry(
              getLong(json, "number"),
              Instant.ofEpochMilli(getLong(json, "failedAt")),
              getString(json, "requestedBy"));
      case "refund_attempt" -> new SessionRequest.RefundAttempt();
      case "rename" -> new SessionRequest.Rename(getString(json, "title"));
      case "stop" -> new SessionRequest.Stop(decodeRequester(json));
      case "cancel" ->
          new SessionRequest.Cancel(getString(json, "messageId"), decodeRequester(json));
      case "cancel_by_number" ->
          new SessionRequest.CancelByNumber(getLong(json, "number"), decodeRequester(json));
      case "edit" ->
          new SessionRequest.Edit(
              MessageJson.decodeKey(json.path("message")), getString(json, "text"));
      case "delete" -> new SessionRequest.Delete(MessageJson.decodeKey(json.path("message")));
      default -> throw JsonTrees.createUnknownTypeException(json);
    };
  }

  private static ObjectNode createCancellation(String type, Requester requester) {
    return createVariant(type)
        .putPOJO(
            "requester", createObject().put("id", requester.id()).put("owner", requester.owner()));
  }

  private static Requester decodeRequester(JsonNode cancellation) {
    JsonNode requester = cancellation.path("requester");
    return new Requester(getString(requester, "id"), getBoolean(requester, "owner"));
  }

  private static ObjectNode encodeAttachment(Attachment attachment) {
    return switch (attachment) {
      case Attachment.Inline(FileData file) ->
          createVariant("inline")
              .put("name", file.name())
              .put("mediaType", file.mediaType())
              .put("bytes", file.bytes());
      case Attachment.Remote remote ->
          createVariant("remote").setAll(JsonArrayCodec.DOWNLOADS.toTree(remote));
    };
  }

  private static Attachment decodeAttachment(JsonNode json) {
    return switch (getString(json, "type")) {
      case "inline" ->
          new Attachment.Inline(
              new FileData(
                  getString(json, "name"),
                  getString(json, "mediaType"),
                  Base64.getDecoder().decode(getString(json, "bytes"))));
      case "remote" -> JsonArrayCodec.DOWNLOADS.fromTree(json);
      default -> throw JsonTrees.createUnknownTypeException(json);
    };
  }
}
