package dev.laneway.store;

import static dev.laneway.store.JsonTrees.createObject;
import static dev.laneway.store.JsonTrees.createVariant;
import static dev.laneway.store.JsonTrees.getBoolean;
import static dev.laneway.store.JsonTrees.getList;
import static dev.laneway.store.JsonTrees.getNullableString;
import static dev.laneway.store.JsonTrees.getString;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;

/**
 * Rewrites the forwarded requests of format 1 in format 2, under the rules of {@link
 * Format1Converter}.
 */
record Format1RequestConverter(SqlConnection connection) {
  private static final String UPDATE =
      NamedSql.buildUpdate("forwarded_requests", "channel, account, chat, platform_id, body")
          + " WHERE id = :id";

  /** Reads one body at a time, because each can contain attachments. */
  void convertAll() {
    for (long id :
        connection.queryList(
            "SELECT id FROM forwarded_requests", SqlParameters.of(), row -> row.getLong("id"))) {
      String body =
          connection
              .queryList(
                  "SELECT body FROM forwarded_requests WHERE id = :id",
                  SqlParameters.of("id", id),
                  row -> row.getString("body"))
              .getFirst();
      try {
        ObjectNode request = convertRequest(JsonTrees.parse(body));
        JsonNode source = request.path("source");
        connection.write(
            UPDATE,
            SqlParameters.of("id", id)
                .set("channel", getNullableString(source, "channel"))
                .set("account", getNullableString(source, "account"))
                .set("chat", getNullableString(source, "chat"))
                .set("platform_id", getNullableString(source, "id"))
                .set("body", JsonTrees.writeAscii(request)));
      } catch (IllegalArgumentException _) {
        new Quarantine(connection, "forwarded_requests").moveRow(id);
      }
    }
  }

  private static ObjectNode convertRequest(JsonNode request) {
    return switch (getString(request, "@type")) {
      case "Deliver" -> convertDelivery(request);
      case "Adopt" -> copyFields(createVariant("enqueue_stored"), request, "number");
      case "Stop" -> copyFields(createVariant("stop"), request, "requester");
      case "Cancel" -> copyFields(createVariant("cancel"), request, "requester", "messageId");
      case "CancelNumber" ->
          copyFields(createVariant("cancel_by_number"), request, "requester", "number");
      case "Edit" -> copyFields(convertMessageKey("edit", request), request, "text");
      case "Delete" -> convertMessageKey("delete", request);
      default ->
          throw new IllegalArgumentException("unknown request type " + request.path("@type"));
    };
  }

  private static ObjectNode convertDelivery(JsonNode request) {
    JsonNode message = request.path("arrival");
    ObjectNode content =
        copyFields(createObject(), message.path("content"), "text", "quote", "files", "album");
    content
        .putArray("downloads")
        .addAll(
            getList(
                message.path("content"),
                "downloads",
                download -> copyDownload(createObject(), download)));
    ObjectNode converted = copyFields(createVariant("deliver"), message, "sessionKey");
    converted.set("source", convertSource(message.path("origin")));
    converted.set("content", content);
    converted
        .putArray("attachments")
        .addAll(getList(request, "attachments", Format1RequestConverter::convertAttachment));
    return converted;
  }

  private static ObjectNode convertAttachment(JsonNode attachment) {
    return attachment.has("file")
        ? copyFields(createVariant("inline"), attachment.path("file"), "name", "mediaType", "bytes")
        : copyDownload(createVariant("remote"), attachment);
  }

  private static ObjectNode copyDownload(ObjectNode target, JsonNode download) {
    return copyFields(target, download, "name", "mediaType", "size", "locator");
  }

  private static ObjectNode convertMessageKey(String type, JsonNode request) {
    JsonNode key = request.path("message");
    return createVariant(type).set("message", copyFields(convertAccount(key), key, "chat", "id"));
  }

  static ObjectNode convertSource(JsonNode origin) {
    ObjectNode source =
        copyFields(convertAccount(origin), origin.path("address"), "chat", "thread");
    return copyFields(source, origin, "id", "senderId", "senderName")
        .put("role", getString(origin, "rights").toLowerCase(Locale.ROOT))
        .put("isGroup", getBoolean(origin, "inRoom"))
        .set("accessAttributes", origin.required("grounds"));
  }

  private static ObjectNode convertAccount(JsonNode parent) {
    JsonNode account = parent.path("account");
    return createObject()
        .put("channel", getString(account, "channel"))
        .put("account", getString(account, "name"));
  }

  private static ObjectNode copyFields(ObjectNode target, JsonNode source, String... fields) {
    for (String field : fields) {
      target.set(field, source.required(field));
    }
    return target;
  }
}
