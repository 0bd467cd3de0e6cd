package dev.laneway.slack;

import dev.laneway.support.markdown.Markup;
import dev.laneway.support.markdown.Measure;
import dev.laneway.support.markdown.Style;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Renders Slack's mrkdwn. Every mention starts with {@code <}, so escaped text triggers no
 * notification.
 */
final class Mrkdwn implements Markup {
  private static final Pattern BARE_URL =
      Pattern.compile("(?i)https?://[\\p{L}\\d][^\\s\\h<>|\"`\\u3001\\u3002\\uff0c]*+");
  private static final String ZERO_WIDTH_SPACE = "\u200b";

  /**
   * Measures bytes, because {@code chat.update} has a byte limit and any chunk may be sent as an
   * edit.
   */
  @Override
  public Measure measure() {
    return Measure.RAW_BYTES;
  }

  @Override
  public String escape(String text) {
    StringBuilder output = new StringBuilder();
    int position = 0;
    // With parse=none, Slack links only the URLs that are in angle brackets.
    for (Matcher url = BARE_URL.matcher(text); url.find(); ) {
      int end = url.start() + measureUrl(url.group());
      output
          .append(escapeEntities(text.substring(position, url.start())))
          .append('<')
          .append(escapeEntities(text.substring(url.start(), end)))
          .append('>');
      position = end;
    }
    return output.append(escapeEntities(text.substring(position))).toString();
  }

  /**
   * Returns the length of {@code match} without trailing punctuation and unbalanced closing
   * brackets.
   */
  private static int measureUrl(String match) {
    int depth = 0;
    int length = 0;
    for (int index = 0; index < match.length() && depth >= 0; index++) {
      char character = match.charAt(index);
      depth +=
          switch (character) {
            case '(', '[' -> 1;
            case ')', ']' -> -1;
            default -> 0;
          };
      if (depth >= 0 && ".,:;!?'*".indexOf(character) < 0) {
        length = index + 1;
      }
    }
    return length;
  }

  private static String escapeEntities(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  @Override
  public String wrap(Style style, String inner, String detail) {
    return switch (style) {
      case BOLD -> Markup.eachLine(inner, "*", "*");
      case ITALIC -> Markup.eachLine(inner, "_", "_");
      case STRIKETHROUGH -> Markup.eachLine(inner, "~", "~");
      // mrkdwn has no backtick escape, so code that contains one is rendered unstyled.
      case CODE -> inner.contains("`") ? escapeEntities(inner) : "`" + escapeEntities(inner) + "`";
      case CODE_BLOCK -> "```\n" + escapeFences(escapeEntities(inner)) + "\n```";
      // Links cannot be nested, so a URL in the label loses its angle brackets.
      case LINK ->
          "<"
              + escapeEntities(detail).replace("|", "%7C")
              + "|"
              + inner.replace('\n', ' ').replaceAll("[<>]", "")
              + ">";
      case QUOTE -> Markup.eachLine(inner, "> ", "");
    };
  }

  private static String escapeFences(String code) {
    return code.contains("```") ? code.replaceAll("`(?=``)", "`" + ZERO_WIDTH_SPACE) : code;
  }
}
