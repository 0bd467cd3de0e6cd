package dev.laneway.support.markdown;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hides from the parser the characters that CommonMark would misread in paths, identifiers and
 * formulas, by replacing them with Unicode noncharacters. Masking is reversible, so it does not
 * need to recognize code blocks.
 */
final class SyntaxMask {
  static final char FORMULA_START = '\uFDD4';
  static final char FORMULA_END = '\uFDD5';

  /** Separates a delimiter from punctuation, so that it can open or close emphasis. */
  private static final char SEPARATOR = '\uFDD6';

  /** The character at index i is masked as {@code FIRST_MASK + i}. */
  private static final String MASKED_CHARACTERS = "\\*_\n";

  private static final char FIRST_MASK = '\uFDD0';

  /**
   * A special name such as {@code __init__}, recognized by name or context. Other words are bold.
   */
  static final Pattern SPECIAL_NAME =
      Pattern.compile(
          "(?<![\\w\\\\])(?:__(?:init|main|name|file|all|doc|dict|class|slots|str|repr|len|iter|next|call|new|del|eq|lt|hash|add|enter|exit|[gs]et(?:attr|item)|future|version|pycache|proto|tests|mocks)__"
              + "|(?<=[./])__[a-z]{1,30}__|__[a-z]{1,30}(?:__(?=[(/]|\\.[a-z])|_[a-z]{1,30}__))(?!\\w)");

  /** The content must look like mathematics, because these delimiters also occur in prices. */
  private static final Pattern FORMULA =
      Pattern.compile(
          """
          (?<![\\\\$\\w]) (?:
              \\$\\$ (?=[^$`]{0,1000}?[\\\\^_=]) [^$`]{1,1000}+ \\$\\$
            | \\$ (?=[a-zA-Z]\\$ | [^$`\\n]{0,200}?(?:\\\\[a-zA-Z%]|\\^|\\ =\\ |_\\{|(?<![a-zA-Z])[a-zA-Z]_))
              (?![\\s{(]|[A-Z]{2}|\\w{2,40}:?\\\\[A-Z]) [^$`\\n]{1,200}+ (?<![\\s\\\\]) \\$ (?!\\w)
            | \\\\\\( (?=[^`\\n]{0,300}?[\\\\^_=+<>][^)] | \\ ?\\w\\ ?\\\\\\)) [^`\\n]{1,300}? \\\\\\)
            | \\\\\\[ (?=[^`\\]]{0,1000}?(?:[\\^=]|\\\\[a-zA-Z])) [^`]{1,1000}? \\\\] )
          """,
          Pattern.COMMENTS);

  /** Matches from the first backslash of a Windows path or a regular expression. */
  private static final Pattern BACKSLASH_PATH =
      Pattern.compile(
          """
          (?: (?<=(?<!\\w)[A-Za-z]:) \\\\ (?!\\\\)
            | (?<![\\w:\\\\]) \\\\\\\\ (?=[\\w.$?-]{1,64}+\\\\(?!\\\\))
            | (?<=[\\p{L}\\p{N}%.~]) \\\\ (?=[\\p{L}\\p{N}]|\\.\\p{L}|__\\w)
            | (?<=%|(?<!\\w)\\.) \\\\ (?=[_.$])
            | (?<!\\\\) \\\\ (?=[dws][+*{]) )
          (?: [^\\s\\\\`|]{0,80}+ (?:\\ [\\p{L}\\p{N}(][^\\s\\\\`|]{0,40}+){0,3}+ \\\\ (?![(\\[] ) ){0,40}+
          (?: [^\\s`|*] | (?<=\\\\)\\*(?!\\*) ){0,255}+
          """,
          Pattern.COMMENTS);

  private static final Pattern GLOB_WILDCARD = Pattern.compile("(?<=/)\\*{1,2}+(?=/|\\.\\w)");

  private SyntaxMask() {}

  static String maskSyntax(String markdown) {
    String source = unmaskSyntax(markdown);
    var output = new StringBuilder();
    Matcher formula = createMatcher(FORMULA, source);
    Matcher path = createMatcher(BACKSLASH_PATH, source);
    Matcher name = createMatcher(SPECIAL_NAME, source);
    Matcher wildcard = createMatcher(GLOB_WILDCARD, source);
    int copiedLength = 0;
    int start = findCandidate(source, 0);
    while (start < source.length()) {
      char character = source.charAt(start);
      int end = start + 1;
      String replacement = null;
      if ((character == '$' || character == '\\')
          && matchesAt(formula, start)
          && !formula.group().contains("~~~")) {
        end = formula.end();
        replacement = FORMULA_START + maskCharacters(formula.group()) + FORMULA_END;
      } else if (character == '\\' || character == '_') {
        Matcher literal = character == '_' ? name : path;
        if (matchesAt(literal, start)) {
          end = literal.end();
          replacement = maskCharacters(literal.group());
        }
      } else if (character == '*'
          && source.startsWith("/", start - 1)
          && matchesAt(wildcard, start)) {
        end = wildcard.end();
        replacement = maskCharacters(wildcard.group());
      } else if (character == '*' || character == '~') {
        while (end < source.length() && source.charAt(end) == character) {
          end++;
        }
        if (start > 0 && end < source.length()) {
          int before = source.codePointBefore(start);
          int after = source.codePointAt(end);
          if (before != '\\' && needsSeparator(before, after)) {
            replacement = SEPARATOR + source.substring(start, end);
          } else if (needsSeparator(after, before)) {
            replacement = source.substring(start, end) + SEPARATOR;
          }
        }
      }
      if (replacement != null) {
        output.append(source, copiedLength, start).append(replacement);
        copiedLength = end;
      }
      start = findCandidate(source, end);
    }
    return copiedLength == 0
        ? source
        : output.append(source, copiedLength, source.length()).toString();
  }

  /** Restores masked characters, and removes the separators and formula boundaries. */
  static String unmaskSyntax(String text) {
    if (!containsMask(text)) {
      return text;
    }
    var output = new StringBuilder(text.length());
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      if (!isMask(character)) {
        output.append(character);
      } else if (character < FORMULA_START) {
        output.append(MASKED_CHARACTERS.charAt(character - FIRST_MASK));
      }
    }
    return output.toString();
  }

  /** {@link String#indexOf(int)} is vectorized, and takes constant time for Latin-1 text. */
  private static boolean containsMask(String text) {
    for (int mask = FIRST_MASK; mask <= SEPARATOR; mask++) {
      if (text.indexOf(mask) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** Returns the offset of the next character that may need a mask, or the length of the source. */
  private static int findCandidate(String source, int start) {
    for (int offset = start; offset < source.length(); offset++) {
      char character = source.charAt(offset);
      if (character == '$'
          || character == '*'
          || character == '\\'
          || character == '_'
          || character == '~') {
        return offset;
      }
    }
    return source.length();
  }

  private static boolean isMask(char character) {
    return character >= FIRST_MASK && character <= SEPARATOR;
  }

  private static String maskCharacters(String text) {
    char[] characters = text.replace("\r\n", "\n").toCharArray();
    for (int i = 0; i < characters.length; i++) {
      int maskIndex = MASKED_CHARACTERS.indexOf(characters[i]);
      if (maskIndex >= 0) {
        characters[i] = (char) (FIRST_MASK + maskIndex);
      }
    }
    return new String(characters);
  }

  /** CommonMark requires a space outside a delimiter beside punctuation, which CJK text omits. */
  private static boolean needsSeparator(int punctuation, int letter) {
    return (isCjk(punctuation) || isCjk(letter))
        && Character.isLetterOrDigit(letter)
        && !Character.isLetterOrDigit(punctuation)
        && !Character.isWhitespace(punctuation)
        && !Character.isSpaceChar(punctuation);
  }

  /** Returns true for CJK letters and punctuation, and for fullwidth forms. */
  static boolean isCjk(int codePoint) {
    return (codePoint >= 0x2E80 && codePoint <= 0xD7A3)
        || (codePoint >= 0xFF01 && codePoint <= 0xFF60)
        || (codePoint > 0xD7A3 && Character.isIdeographic(codePoint));
  }

  private static Matcher createMatcher(Pattern pattern, String source) {
    return pattern.matcher(source).useTransparentBounds(true);
  }

  private static boolean matchesAt(Matcher matcher, int index) {
    return matcher.reset().region(index, matcher.regionEnd()).lookingAt();
  }
}
