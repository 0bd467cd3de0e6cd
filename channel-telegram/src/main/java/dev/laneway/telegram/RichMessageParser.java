package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Converts the blocks of a rich message to Markdown-like text. An unknown block keeps its text. */
final class RichMessageParser {
  private RichMessageParser() {}

  static String formatBlocks(JsonNode blocks) {
    return joinLines(blocks.valueStream().map(RichMessageParser::formatBlock));
  }

  private static String formatBlock(JsonNode block) {
    if (block.path("type").asText().equals("pre")) {
      return "```"
          + block.path("language").asText()
          + "\n"
          + formatText(block.path("text"))
          + "\n```";
    }
    return joinLines(
        Stream.of(
                Stream.of(
                    formatText(block.path("summary")),
                    formatText(block),
                    formatBlocks(block.path("blocks"))),
                block.path("items").valueStream().map(RichMessageParser::formatItem),
                block.path("cells").valueStream().map(RichMessageParser::formatRow),
                Stream.of(formatText(block.path("caption")), formatText(block.path("credit"))))
            .flatMap(lines -> lines));
  }

  private static String formatItem(JsonNode item) {
    String checkbox = item.path("is_checked").asBoolean() ? " [x] " : " [ ] ";
    return item.path("label").asText("-")
        + (item.path("has_checkbox").asBoolean() ? checkbox : " ")
        + formatBlocks(item.path("blocks"));
  }

  private static String formatRow(JsonNode cells) {
    return cells
        .valueStream()
        .map(RichMessageParser::formatText)
        .collect(Collectors.joining(" | ", "| ", " |"));
  }

  /** Formats a {@code RichText}: a string, an array, or an object that wraps one. */
  private static String formatText(JsonNode text) {
    if (text.isArray()) {
      return text.valueStream().map(RichMessageParser::formatText).collect(Collectors.joining());
    }
    if (!text.isObject()) {
      return text.asText("");
    }
    return formatText(text.path("text"))
        + text.path("expression").asText()
        + text.path("alternative_text").asText()
        + (text.has("url") ? " (" + text.path("url").asText() + ")" : "");
  }

  private static String joinLines(Stream<String> lines) {
    return lines.filter(line -> !line.isEmpty()).collect(Collectors.joining("\n"));
  }
}
