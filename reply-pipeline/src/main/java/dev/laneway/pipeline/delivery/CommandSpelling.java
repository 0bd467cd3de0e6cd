package dev.laneway.pipeline.delivery;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the commands in a notice for a platform whose client intercepts a leading slash. */
final class CommandSpelling {
  /** Indented code, fenced code and code spans. Group 2 is a command that starts a span. */
  private static final Pattern CODE =
      Pattern.compile(
          "(?dms)^ {4}[^\\n]*+|(`{2,}+).*?(?:\\1|\\z)|`(?:/([\\w-]++)(?=[ `]))?([^`\\n]*+`)");

  private CommandSpelling() {}

  /** Replaces {@code /name} at the start of each code span with its entry in {@code spellings}. */
  static String rewriteCommands(String markdown, Map<String, String> spellings) {
    if (spellings.isEmpty()) {
      return markdown;
    }
    return CODE.matcher(markdown)
        .replaceAll(code -> {
          String spelling = code.group(2) == null ? null : spellings.get(code.group(2));
          return Matcher.quoteReplacement(
              spelling == null ? code.group() : "`" + spelling + code.group(3));
        });
  }
}
