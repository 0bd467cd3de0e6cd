package dev.laneway.fakes;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The inline style markup of Slack and WhatsApp. */
public final class StyleMarkup {
  private static final Pattern STYLED_SPAN =
      Pattern.compile(
          "```\\n?(?<block>(?s:.+?))\\n?```|`(?<code>[^`\\n]+)`"
              + "|(?<!\\w)(?<mark>[*_~])(?!\\s)(?<inner>.+?)(?<!\\s)\\k<mark>(?!\\w)");

  private StyleMarkup() {}

  /** Returns {@code text} as a client displays it. An unclosed delimiter is kept. */
  public static String stripMarkup(String text) {
    return STYLED_SPAN
        .matcher(text)
        .replaceAll(match ->
            Matcher.quoteReplacement(
                match.group("inner") != null
                    ? stripMarkup(match.group("inner"))
                    : requireNonNullElse(match.group("block"), match.group("code"))));
  }
}
