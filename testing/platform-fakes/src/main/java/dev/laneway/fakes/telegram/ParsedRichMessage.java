package dev.laneway.fakes.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Validates an {@code InputRichMessage} in HTML, and extracts its text and mentions. */
final class ParsedRichMessage {
  private static final Pattern TAG = Pattern.compile("<(/?)([a-z0-9-]*)([^<>]*)>");
  private static final Pattern BLOCK_TAG =
      Pattern.compile("p|h[1-6]|pre|blockquote|ul|ol|li|table|tr|hr|tg-math-block");
  private static final Pattern OTHER_TAG = Pattern.compile("b|i|s|a|code|br|th|td|tg-math");
  private static final int MAX_LENGTH = 32_768;
  private static final int MAX_BLOCKS = 500;
  private static final int MAX_DEPTH = 16;
  private static final int MAX_COLUMNS = 20;

  private ParsedRichMessage() {}

  static ParsedTelegramText parse(JsonNode message) throws BotApiError {
    String html = message.path("html").asText();
    Deque<String> openTags = new ArrayDeque<>();
    List<String> mentions = new ArrayList<>();
    int blockCount = 0;
    int columnCount = 0;
    for (Matcher tag = TAG.matcher(html); tag.find(); ) {
      String name = tag.group(2);
      boolean isBlock = BLOCK_TAG.matcher(name).matches();
      require(isBlock || OTHER_TAG.matcher(name).matches());
      if (!tag.group(1).isEmpty()) {
        require(name.equals(openTags.poll()));
        continue;
      }
      if (!name.equals("br") && !name.equals("hr")) {
        openTags.push(name);
      }
      blockCount += isBlock ? 1 : 0;
      columnCount = name.equals("tr") ? 0 : columnCount + (name.matches("t[hd]") ? 1 : 0);
      require(
          blockCount <= MAX_BLOCKS && openTags.size() <= MAX_DEPTH && columnCount <= MAX_COLUMNS);
      if (tag.group(3).contains("tg://user")) {
        mentions.add(tag.group());
      }
    }
    String text =
        TAG.matcher(html)
            .replaceAll(tag -> tag.group(2).matches("b|i|s|a|code|tg-math") ? "" : " ")
            .replaceAll(" +", " ")
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&")
            .strip();
    require(openTags.isEmpty() && !text.isEmpty() && text.length() <= MAX_LENGTH);
    if (!message.path("skip_entity_detection").asBoolean()) {
      mentions.addAll(ParsedTelegramText.findMentions(text));
    }
    return new ParsedTelegramText(text, mentions);
  }

  private static void require(boolean condition) throws BotApiError {
    if (!condition) {
      throw BotApiError.badRequest("RICH_MESSAGE_INVALID");
    }
  }
}
