package dev.laneway.discord;

import dev.laneway.support.markdown.Markup;
import dev.laneway.support.markdown.Measure;
import dev.laneway.support.markdown.Style;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Renders Discord's Markdown subset. Mentions are disabled by {@code allowed_mentions} in each
 * request, not by escaping.
 */
final class DiscordMarkup implements Markup {
  private static final Pattern URL_PATTERN = Pattern.compile("(?U)https?://[^\\s<>`]+");

  /** The maximum number of leading spaces before a heading or quote marker. */
  private static final int MAX_INDENT = 3;

  private static final Pattern LANGUAGE = Pattern.compile("[\\w+#.-]{1,20}");
  private static final Pattern ADJACENT_BACKTICK = Pattern.compile("`(?=`)");

  /** Code has no backtick escape, so a zero-width space separates backticks that would close it. */
  private static final String SEPARATED_BACKTICK = "`\u200B";

  @Override
  public Measure measure() {
    return Measure.RAW_CHARACTERS;
  }

  @Override
  public String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    int copiedLength = 0;
    int index = 0;
    while (index < text.length()) {
      if (requiresEscape(text, index)) {
        escaped.append(text, copiedLength, index).append('\\');
        copiedLength = index;
      }
      index = findNextIndex(text, index);
    }
    return escaped.isEmpty() ? text : escaped.append(text, copiedLength, text.length()).toString();
  }

  /**
   * Returns the next index to examine, skipping a URL: Discord would treat an inserted backslash as
   * part of it.
   */
  private static int findNextIndex(String text, int index) {
    if (text.charAt(index) != 'h' || !text.startsWith("http", index)) {
      return index + 1;
    }
    Matcher url = URL_PATTERN.matcher(text).region(index, text.length());
    return url.lookingAt() ? url.end() : index + 1;
  }

  private static boolean requiresEscape(String text, int index) {
    return switch (text.charAt(index)) {
      case '\\', '*', '_', '~', '|', '`', '[', '<' -> true;
      case '#', '>' -> isAtLineStart(text, index);
      case '-' -> text.startsWith("-#", index) && isAtLineStart(text, index);
      default -> false;
    };
  }

  private static boolean isAtLineStart(String text, int index) {
    int start = index;
    while (start > 0 && index - start < MAX_INDENT && text.charAt(start - 1) == ' ') {
      start--;
    }
    return start == 0 || text.charAt(start - 1) == '\n';
  }

  @Override
  public String wrap(Style style, String inner, String detail) {
    return switch (style) {
      case BOLD -> "**" + inner + "**";
      case ITALIC -> "*" + inner + "*";
      case STRIKETHROUGH -> "~~" + inner + "~~";
      case CODE ->
          inner.contains("`") ? "`` " + separateBackticks(inner) + " ``" : "`" + inner + "`";
      case CODE_BLOCK -> formatCodeBlock(inner, detail);
      // Discord does not render a masked link whose label contains a URL.
      case LINK ->
          inner.contains("://")
              ? formatUnmaskedLink(inner, detail)
              : "[" + inner + "](<" + detail + ">)";
      case QUOTE -> "> " + inner.replace("\n", "\n> ");
    };
  }

  private static String formatCodeBlock(String code, String language) {
    String infoString = LANGUAGE.matcher(language).matches() ? language : "";
    return "```"
        + infoString
        + "\n"
        + (code.contains("```") ? separateBackticks(code) : code)
        + "\n```";
  }

  private static String formatUnmaskedLink(String label, String url) {
    return label.equals(url) ? "<" + url + ">" : label + " (<" + url + ">)";
  }

  private static String separateBackticks(String code) {
    return ADJACENT_BACKTICK.matcher(code).replaceAll(SEPARATED_BACKTICK);
  }
}
