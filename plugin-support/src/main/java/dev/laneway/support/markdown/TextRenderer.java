package dev.laneway.support.markdown;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Renders text outside code: converts its formulas, and styles as code what a client would alter.
 */
final class TextRenderer {
  /** The file extensions that are also top-level domains, so that clients link the file name. */
  private static final String EXTENSION = "\\.(?:py|md|sh|rs|pl|cc|so|tf|ml|mk|ps|zip|mov|java)";

  private static final Pattern CANDIDATE = Pattern.compile(EXTENSION + "(?!\\w)|__");
  private static final Pattern WORD =
      Pattern.compile("[\\p{IsLatin}\\p{IsCyrillic}\\p{IsGreek}\\p{M}\\p{N}_./\\\\~:@%?=&#+*-]++");
  private static final Pattern FILE_NAME =
      Pattern.compile("(?!www\\.)([^@?]+" + EXTENSION + "(?::\\d+)?|" + EXTENSION + ")[.:?]*");

  private TextRenderer() {}

  static void renderText(String masked, DocumentBuilder builder) {
    int offset = 0;
    for (int end = masked.indexOf(SyntaxMask.FORMULA_END);
        end >= 0;
        end = masked.indexOf(SyntaxMask.FORMULA_END, offset)) {
      int start = masked.indexOf(SyntaxMask.FORMULA_START, offset, end);
      renderWords(masked.substring(offset, start < 0 ? end : start), builder);
      if (start >= 0) {
        builder.appendText(
            LatexConverter.convertFormula(SyntaxMask.unmaskSyntax(masked.substring(start, end))));
      }
      offset = end + 1;
    }
    renderWords(masked.substring(offset), builder);
  }

  private static void renderWords(String masked, DocumentBuilder builder) {
    String text = SyntaxMask.unmaskSyntax(masked);
    int copiedLength = 0;
    if ((hasDotBeforeLetter(text) || text.contains("__"))
        && !builder.isActive(Style.LINK)
        && CANDIDATE.matcher(text).find()) {
      for (Matcher word = WORD.matcher(text); word.find(); ) {
        int codeLength = measureCode(word.group());
        if (codeLength > 0) {
          String code = text.substring(word.start(), word.start() + codeLength);
          builder.appendText(text.substring(copiedLength, word.start()));
          builder.appendStyled(Style.CODE, "", () -> builder.appendText(code));
          copiedLength = word.start() + codeLength;
        }
      }
    }
    builder.appendText(text.substring(copiedLength));
  }

  /** Excludes most prose, for which {@link #CANDIDATE} is slow. */
  private static boolean hasDotBeforeLetter(String text) {
    for (int index = text.indexOf('.'); index >= 0; index = text.indexOf('.', index + 1)) {
      if (index + 1 < text.length() && Character.isLetter(text.charAt(index + 1))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the length of the file name or special name that starts {@code word}, or 0. */
  private static int measureCode(String word) {
    if (word.contains("://")) {
      return 0;
    }
    Matcher fileName = FILE_NAME.matcher(word);
    if (fileName.matches()) {
      return fileName.end(1);
    }
    Matcher specialName = SyntaxMask.SPECIAL_NAME.matcher(word);
    return specialName.find() ? specialName.end() : 0;
  }
}
