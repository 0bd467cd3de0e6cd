package dev.laneway.slack;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Flattens Block Kit blocks and attachment fields to mrkdwn. An unknown block keeps its text. */
final class SlackBlocks {
  private static final List<String> CONTENT_KEYS =
      List.of("title", "text", "value", "fields", "elements", "alt_text");

  private SlackBlocks() {}

  static String formatElement(@Nullable JsonElement element) {
    return switch (element) {
      case JsonArray array -> joinLines(array.asList().stream().map(SlackBlocks::formatElement));
      case JsonObject object -> formatObject(object);
      case null -> "";
      default -> element.isJsonPrimitive() ? element.getAsString() : "";
    };
  }

  /** Omits {@code rich_text} blocks, which repeat the {@code text} of a user's message. */
  static String formatExceptRichText(@Nullable JsonElement blocks) {
    return joinLines(
        streamArray(blocks)
            .filter(block ->
                !(block instanceof JsonObject object
                    && formatElement(object.get("type")).equals("rich_text")))
            .map(SlackBlocks::formatElement));
  }

  private static String formatObject(JsonObject object) {
    return switch (formatElement(object.get("type"))) {
      case "actions", "input" -> "";
      case "table" ->
          joinLines(
              streamArray(object.get("rows"))
                  .map(row ->
                      streamArray(row)
                          .map(cell -> formatElement(cell).replace('\n', ' '))
                          .collect(Collectors.joining(" | ", "| ", " |"))));
      case "rich_text_section", "rich_text_preformatted", "rich_text_quote" ->
          streamArray(object.get("elements"))
              .map(SlackBlocks::formatElement)
              .collect(Collectors.joining());
      case "link" ->
          "<" + formatElement(object.get("url")) + "|" + formatElement(object.get("text")) + ">";
      case "user" -> "<@" + formatElement(object.get("user_id")) + ">";
      case "emoji" -> ":" + formatElement(object.get("name")) + ":";
      case "raw_number" -> formatElement(object.get(object.has("text") ? "text" : "value"));
      default -> joinLines(CONTENT_KEYS.stream().map(key -> formatElement(object.get(key))));
    };
  }

  private static Stream<JsonElement> streamArray(@Nullable JsonElement element) {
    return element instanceof JsonArray array ? array.asList().stream() : Stream.empty();
  }

  static String joinLines(Stream<@Nullable String> lines) {
    return lines.filter(line -> line != null && !line.isEmpty()).collect(Collectors.joining("\n"));
  }
}
