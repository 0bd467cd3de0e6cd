package dev.laneway.telegram;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Attachment;
import java.util.List;
import java.util.stream.Stream;

/** Extracts text and attachments from a Bot API message. */
final class TelegramContentParser {
  /** A message field that contains a file, with the default file name and media type. */
  private record MediaField(String field, String name, String mediaType) {}

  /**
   * Only the first field present is used, because an animation is duplicated in {@code document}.
   */
  private static final List<MediaField> MEDIA_FIELDS =
      List.of(
          new MediaField("photo", "photo.jpg", "image/jpeg"),
          new MediaField("animation", "animation.mp4", "video/mp4"),
          new MediaField("document", "file", "application/octet-stream"),
          new MediaField("voice", "voice.ogg", "audio/ogg"),
          new MediaField("audio", "audio.mp3", "audio/mpeg"),
          new MediaField("video", "video.mp4", "video/mp4"),
          new MediaField("voice_note", "voice.ogg", "audio/ogg"),
          new MediaField("video_note", "video.mp4", "video/mp4"));

  /** Content types that become a placeholder, so that the agent can report them as unsupported. */
  private static final List<String> UNSUPPORTED_CONTENT_FIELDS =
      List.of("story", "game", "paid_media", "live_photo", "checklist", "invoice");

  private TelegramContentParser() {}

  static List<Attachment> parseAttachments(JsonNode message) {
    if (message.has("rich_message")) {
      return parseBlockAttachments(message.path("rich_message")).toList();
    }
    JsonNode sticker = message.path("sticker");
    boolean animated =
        sticker.path("is_animated").asBoolean() || sticker.path("is_video").asBoolean();
    JsonNode image = animated ? sticker.path("thumbnail") : sticker;
    if (image.has("file_id")) {
      return List.of(
          new Attachment.Remote(
              "sticker.webp",
              "image/webp",
              image.path("file_size").asLong(),
              image.path("file_id").asText()));
    }
    for (MediaField mediaField : MEDIA_FIELDS) {
      JsonNode field = message.path(mediaField.field());
      // A photo is an array of sizes in ascending order.
      JsonNode file = field.isArray() ? field.path(field.size() - 1) : field;
      if (file.has("file_id")) {
        return List.of(
            new Attachment.Remote(
                file.path("file_name").asText(mediaField.name()),
                file.path("mime_type").asText(mediaField.mediaType()),
                file.path("file_size").asLong(),
                file.path("file_id").asText()));
      }
    }
    return List.of();
  }

  private static Stream<Attachment> parseBlockAttachments(JsonNode parent) {
    return Stream.concat(parent.path("blocks").valueStream(), parent.path("items").valueStream())
        .flatMap(
            block -> Stream.concat(parseAttachments(block).stream(), parseBlockAttachments(block)));
  }

  static JsonNode getEntities(JsonNode message) {
    return message.path(message.has("text") ? "entities" : "caption_entities");
  }

  /** Returns the text or caption, else a description of the content, else an empty string. */
  static String parseText(JsonNode message) {
    String text = message.path(message.has("text") ? "text" : "caption").asText();
    return text.isEmpty() ? describeContent(message) : appendLinkUrls(text, getEntities(message));
  }

  /** Appends the URL of each {@code text_link} entity after its label. */
  private static String appendLinkUrls(String text, JsonNode entities) {
    StringBuilder result = new StringBuilder();
    int position = 0;
    for (JsonNode entity : entities) {
      if (entity.has("url")) {
        int end =
            Math.clamp(
                entity.path("offset").asLong() + entity.path("length").asLong(),
                position,
                text.length());
        result
            .append(text, position, end)
            .append(" (")
            .append(entity.path("url").asText())
            .append(')');
        position = end;
      }
    }
    return result.append(text, position, text.length()).toString();
  }

  private static String describeContent(JsonNode message) {
    if (message.has("rich_message")) {
      return RichMessageParser.formatBlocks(message.at("/rich_message/blocks"));
    }
    if (message.has("location")) {
      return formatDescription(
          "Location",
          message,
          "/venue/title",
          "/venue/address",
          "/location/latitude",
          "/location/longitude");
    }
    if (message.has("contact")) {
      return formatDescription(
          "Contact", message.path("contact"), "/first_name", "/last_name", "/phone_number");
    }
    if (message.has("sticker")) {
      return formatDescription("Sticker", message, "/sticker/emoji");
    }
    if (message.has("dice")) {
      return formatDescription("Dice", message.path("dice"), "/emoji", "/value");
    }
    if (message.has("poll")) {
      JsonNode poll = message.path("poll");
      return "[Poll: "
          + poll.path("question").asText()
          + " "
          + String.join(" / ", poll.path("options").findValuesAsText("text"))
          + "]";
    }
    return UNSUPPORTED_CONTENT_FIELDS.stream()
        .filter(field -> message.has(field) && !message.has("photo"))
        .map(field -> "[A Telegram " + field.replace('_', ' ') + ", which cannot be read here]")
        .findFirst()
        .orElse("");
  }

  private static String formatDescription(String label, JsonNode parent, String... pointers) {
    return Stream.of(pointers)
        .map(pointer -> parent.at(pointer).asText())
        .filter(value -> !value.isEmpty())
        .collect(joining(", ", "[" + label + ": ", "]"));
  }
}
