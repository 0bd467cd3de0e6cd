package dev.laneway.pipeline.run;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recognizes the {@code NO_REPLY} token, with which a model declines to reply. The token is removed
 * if it is the whole text, its first line, or its last line or sentence. Elsewhere it is ordinary
 * text. An instance filters one stream of deltas, and is not thread-safe.
 */
final class SilentReply {

  private static final String TOKEN = "NO\\\\?_REPLY";
  private static final String DECORATION = "[\\p{P}\\p{Z}\\p{Cf}\\t`~<>]{0,8}";
  private static final String PADDING = "[\\p{P}\\p{Z}\\p{Cf}\\s`~<>]{0,16}+";

  /** A code fence's language, a JSON key or an opening tag. */
  private static final String OPENING =
      "(?:```\\w{1,12}\\n)?(?:\\s{0,4}\\{\\s{0,8}\"\\w{1,16}\"\\s?:|<\\w{1,12}>(?=\\s?NO))?";

  /** A closing tag, or the model's reason in parentheses. */
  private static final String CLOSING = "(?:</\\w{1,12}>|\\s{0,2}\\([^()\\n]{1,200}\\))?";

  private static final Pattern WHOLE_TEXT =
      Pattern.compile(
          OPENING + PADDING + "(?:(?i:" + TOKEN + ")|NO REPLY)" + CLOSING + PADDING + "\\z");
  private static final Pattern FIRST_LINE =
      Pattern.compile(DECORATION + TOKEN + DECORATION + "\\r?\\n\\s*+");
  private static final Pattern LAST_SENTENCE =
      Pattern.compile(
          "(?:(?<=\\n)|(?<=[.!?…\\p{IsExtended_Pictographic}\\x{FE0F}])\\h|(?<=[。！？]))"
              + DECORATION
              + TOKEN
              + DECORATION
              + "\\z");
  private static final Pattern TRAILING_TOKEN = Pattern.compile(TOKEN + PADDING + "\\z");

  /** The maximum length of a match of {@link #LAST_SENTENCE} or {@link #TRAILING_TOKEN}. */
  private static final int MAX_SUFFIX_LENGTH = 48;

  private String withheld = "";
  private boolean started;

  /** Returns {@code text} without the token; empty if nothing else remains. */
  static String removeToken(String text) {
    String remainder = text.strip();
    if (WHOLE_TEXT.matcher(remainder).matches()) {
      return "";
    }
    int originalLength = remainder.length();
    remainder = removeFirstLines(remainder);
    if (WHOLE_TEXT.matcher(remainder).matches()) {
      return "";
    }
    Matcher suffix =
        LAST_SENTENCE
            .matcher(remainder)
            .useTransparentBounds(true)
            .region(Math.max(0, remainder.length() - MAX_SUFFIX_LENGTH), remainder.length());
    if (suffix.find()) {
      return remainder.substring(0, suffix.start()).stripTrailing();
    }
    return remainder.length() == originalLength ? text : remainder;
  }

  /**
   * Returns the text that can be displayed after {@code delta}. Text that may become a removable
   * token is withheld until a later delta rules that out.
   */
  String filterDelta(String delta) {
    String text = withheld.isEmpty() ? delta : withheld + delta;
    if (!started) {
      text = removeFirstLines(text);
      if (canMatch(WHOLE_TEXT.matcher(text.stripLeading()))) {
        withheld = text.stripLeading();
        return "";
      }
      started = true;
    }
    int index = text.indexOf('N', text.length() - MAX_SUFFIX_LENGTH);
    while (index >= 0 && !canMatch(TRAILING_TOKEN.matcher(text).region(index, text.length()))) {
      index = text.indexOf('N', index + 1);
    }
    withheld = index < 0 ? "" : text.substring(index);
    return index < 0 ? text : text.substring(0, index);
  }

  private static String removeFirstLines(String text) {
    Matcher line = FIRST_LINE.matcher(text);
    int start = 0;
    while (line.region(start, text.length()).lookingAt()) {
      start = line.end();
    }
    return text.substring(start);
  }

  /** Returns true if the input matches, or could match after more text is appended. */
  @SuppressWarnings("JdkObsolete") // hitEnd() is meant for streamed input, as here.
  private static boolean canMatch(Matcher matcher) {
    return matcher.matches() || matcher.hitEnd();
  }
}
