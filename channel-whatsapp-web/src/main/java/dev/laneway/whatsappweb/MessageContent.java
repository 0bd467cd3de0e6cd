package dev.laneway.whatsappweb;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Attachment;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The readable part of a protobuf {@code Message}.
 *
 * @param contextInfo its mentions, its quote and the chat's disappearing-message timer
 */
record MessageContent(String text, List<Attachment.Remote> attachments, JsonNode contextInfo) {
  private static final List<String> WRAPPER_TYPES =
      List.of(
          "ephemeralMessage",
          "documentWithCaptionMessage",
          "editedMessage",
          "associatedChildMessage",
          "groupMentionedMessage",
          "lottieStickerMessage",
          "audioStickerMessage",
          "botInvokeMessage",
          "botForwardedMessage",
          "spoilerMessage",
          "questionMessage",
          "questionReplyMessage",
          "pollCreationMessageV4");

  /** Returns the message inside any wrappers, except those of view-once media and statuses. */
  static JsonNode unwrapMessage(JsonNode message) {
    return WRAPPER_TYPES.stream()
        .filter(message::has)
        .findFirst()
        .map(type -> unwrapMessage(message.path(type).path("message")))
        .orElse(message);
  }

  /** Returns empty for a message that needs no answer, such as a reaction or a key distribution. */
  static Optional<MessageContent> parseMessage(JsonNode message) {
    return unwrapMessage(message)
        .propertyStream()
        .filter(field -> !field.getValue().path("viewOnce").asBoolean())
        .map(field -> parseField(field.getKey(), field.getValue()))
        .filter(Objects::nonNull)
        .filter(content -> !content.text.isEmpty() || !content.attachments.isEmpty())
        .findFirst();
  }

  private static @Nullable MessageContent parseField(String type, JsonNode body) {
    return switch (type) {
      case "conversation" -> ofText(body.asText(), body);
      case "extendedTextMessage" -> ofText(body.path("text").asText(), body);
      case "imageMessage", "stickerMessage" -> ofMedia("Image", body);
      case "videoMessage", "ptvMessage" -> ofMedia("Video", body);
      case "audioMessage" -> ofMedia("Audio", body);
      case "documentMessage" -> ofMedia("Document", body);
      case "locationMessage", "liveLocationMessage" ->
          ofFields("Location", body, "name", "address", "degreesLatitude", "degreesLongitude");
      case "contactMessage", "contactsArrayMessage" -> ofFields("Contact", body, "vcard");
      case "pollCreationMessage",
          "pollCreationMessageV2",
          "pollCreationMessageV3",
          "pollCreationMessageV5",
          "pollCreationMessageV6" ->
          ofFields("Poll", body, "name", "optionName");
      default -> null;
    };
  }

  private static MessageContent ofText(String text, JsonNode body) {
    return new MessageContent(text, List.of(), body.path("contextInfo"));
  }

  private static MessageContent ofFields(String label, JsonNode body, String... fields) {
    JsonNode ownFields =
        body instanceof ObjectNode object ? object.deepCopy().without("contextInfo") : body;
    return ofText(
        Stream.of(fields)
            .flatMap(field -> ownFields.findValuesAsText(field).stream())
            .collect(joining(", ", label + ": ", "")),
        body);
  }

  private static MessageContent ofMedia(String keyType, JsonNode media) {
    var attachment =
        new Attachment.Remote(
            media
                .path("fileName")
                .asText(media.path("ptt").asBoolean() ? "voice" : keyType.toLowerCase(Locale.ROOT)),
            media.path("mimetype").asText("application/octet-stream").split(";", -1)[0].strip(),
            Math.max(media.path("fileLength").asLong(), 0),
            MediaDownloader.createLocator(keyType, media));
    return new MessageContent(
        media.path("caption").asText(), List.of(attachment), media.path("contextInfo"));
  }
}
