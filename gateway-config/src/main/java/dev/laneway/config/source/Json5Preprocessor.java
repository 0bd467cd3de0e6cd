package dev.laneway.config.source;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites the JSON5 syntax that Jackson does not support, preserving the line number of every key.
 */
final class Json5Preprocessor {
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          (?<string> "(?:[^"\\\\]++|\\\\.)*+"? | '(?:[^'\\\\]++|\\\\.)*+'? )
          | (?<comment> (?://|\\#)[^\\r\\n]*+ | /\\*.*?(?:\\*/|\\z) )
          | (?<space> \\xC2\\xA0 )
          | 0[xX](?<hex> \\p{XDigit}{1,16}+ )\\b
          | [\\w$.]++
          """,
          Pattern.COMMENTS | Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:(\r\n?|\n)|x\\p{XDigit}{2}|.)");

  private Json5Preprocessor() {}

  /** Returns the rewritten bytes. Decoding as Latin-1 leaves all other bytes unchanged. */
  static byte[] rewrite(byte[] source) {
    String text = new String(source, StandardCharsets.ISO_8859_1);
    boolean utf16 = text.indexOf('\0') >= 0;
    return utf16
        ? source
        : TOKEN
            .matcher(text)
            .replaceAll(token -> Matcher.quoteReplacement(rewriteToken(token)))
            .getBytes(StandardCharsets.ISO_8859_1);
  }

  private static String rewriteToken(MatchResult token) {
    if (token.group("string") != null) {
      return withJsonEscapes(token.group());
    }
    if (token.group("hex") != null) {
      return new BigInteger(token.group("hex"), 16).toString();
    }
    // Replaces no-break spaces, and non-ASCII bytes in comments, whose encoding may be invalid.
    return token.group("comment") != null || token.group("space") != null
        ? token.group().replaceAll("\\P{ASCII}", " ")
        : token.group();
  }

  /**
   * Converts JSON5 escapes to JSON. The line breaks of line continuations are moved after the
   * string.
   */
  private static String withJsonEscapes(String string) {
    var lineBreaks = new StringBuilder();
    String joined =
        ESCAPE
            .matcher(string)
            .replaceAll(escape -> {
              if (escape.group(1) == null) {
                return Matcher.quoteReplacement(toJsonEscape(escape.group()));
              }
              lineBreaks.append(escape.group(1));
              return "";
            });
    return joined + lineBreaks;
  }

  private static String toJsonEscape(String escape) {
    return switch (escape) {
      case "\\v" -> "\\u000b";
      case "\\0" -> "\\u0000";
      default -> escape.length() > 2 ? escape.replace("x", "u00") : escape;
    };
  }
}
