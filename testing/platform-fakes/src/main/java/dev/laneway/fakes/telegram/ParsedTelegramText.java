package dev.laneway.fakes.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Message text after entity parsing and length validation, with the mentions that it contains. */
record ParsedTelegramText(String text, List<String> mentions) {
  private static final Pattern TOKEN =
      Pattern.compile("<(/?)([a-z-]*)([^<>]*)(>?)|&(lt|gt|amp|quot);|[^<&]+|&");
  private static final Pattern MENTION = Pattern.compile("(?<![\\w/])@\\w{3,32}");
  private static final Set<String> TAGS =
      Set.of(
          "b",
          "strong",
          "i",
          "em",
          "u",
          "ins",
          "s",
          "strike",
          "del",
          "a",
          "code",
          "pre",
          "blockquote",
          "tg-spoiler");
  private static final Map<String, String> ESCAPES =
      Map.of("lt", "<", "gt", ">", "amp", "&", "quot", "\"");
  private static final int MAX_LENGTH = 4096;
  private static final int MAX_RAW_BYTES = 32 * 1024;
  private static final int MAX_ENTITIES = 100;

  static ParsedTelegramText of(JsonNode request) throws BotApiError {
    if (request.has("rich_message")) {
      return ParsedRichMessage.parse(request.path("rich_message"));
    }
    String raw = request.path("text").asText();
    if (!StandardCharsets.UTF_8.newEncoder().canEncode(raw)) {
      throw BotApiError.badRequest("text must be encoded in UTF-8");
    }
    if (raw.getBytes(StandardCharsets.UTF_8).length > MAX_RAW_BYTES) {
      throw BotApiError.badRequest("text is too long");
    }
    ParsedTelegramText parsed =
        switch (request.path("parse_mode").asText().toLowerCase(Locale.ROOT)) {
          case "" -> parsePlainText(raw, request.path("entities"));
          case "html" -> parseHtml(raw);
          default -> throw BotApiError.badRequest("unsupported parse_mode");
        };
    if (parsed.text().isBlank()) {
      throw BotApiError.badRequest("message text is empty");
    }
    if (parsed.text().length() > MAX_LENGTH) {
      throw BotApiError.badRequest("message is too long");
    }
    return parsed;
  }

  private static ParsedTelegramText parsePlainText(String text, JsonNode entities) {
    StringBuilder mentionableText = new StringBuilder(text);
    for (JsonNode entity : entities) {
      if (entity.path("type").asText().equals("code")) {
        int start = entity.path("offset").asInt();
        int length = entity.path("length").asInt();
        mentionableText.replace(start, start + length, " ".repeat(length));
      }
    }
    return new ParsedTelegramText(text, findMentions(mentionableText));
  }

  private static ParsedTelegramText parseHtml(String raw) throws BotApiError {
    StringBuilder text = new StringBuilder();
    StringBuilder mentionableText = new StringBuilder();
    List<String> mentions = new ArrayList<>();
    Deque<String> openTags = new ArrayDeque<>();
    int entityCount = 0;
    for (Matcher token = TOKEN.matcher(raw); token.find(); ) {
      String tag = token.group(2);
      if (tag == null) {
        String fragment =
            token.group(5) == null ? token.group() : ESCAPES.getOrDefault(token.group(5), "");
        text.append(fragment);
        mentionableText.append(
            openTags.contains("code") || openTags.contains("pre") || openTags.contains("a")
                ? " "
                : fragment);
      } else if (!TAGS.contains(tag) || token.group(4).isEmpty()) {
        throw createParseError("Unsupported start tag \"" + tag + "\"");
      } else if (token.group(1).isEmpty()) {
        entityCount += "pre".equals(openTags.peek()) ? 0 : 1;
        openTags.push(tag);
        if (token.group(3).contains("tg://user")) {
          mentions.add(token.group());
        }
      } else if (!tag.equals(openTags.poll())) {
        throw createParseError("Unmatched end tag \"" + tag + "\"");
      }
    }
    if (!openTags.isEmpty()) {
      throw createParseError(
          "Can't find end tag corresponding to start tag \"" + openTags.peek() + "\"");
    }
    if (entityCount > MAX_ENTITIES) {
      throw BotApiError.badRequest("ENTITIES_TOO_LONG");
    }
    mentions.addAll(findMentions(mentionableText));
    return new ParsedTelegramText(text.toString(), mentions);
  }

  static List<String> findMentions(CharSequence mentionableText) {
    return MENTION.matcher(mentionableText).results().map(match -> match.group()).toList();
  }

  private static BotApiError createParseError(String reason) {
    return BotApiError.badRequest("can't parse entities: " + reason);
  }
}
