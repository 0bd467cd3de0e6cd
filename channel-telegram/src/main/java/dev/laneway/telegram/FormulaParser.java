package dev.laneway.telegram;

import java.util.Set;
import org.commonmark.node.CustomNode;
import org.commonmark.parser.beta.InlineContentParser;
import org.commonmark.parser.beta.InlineContentParserFactory;
import org.commonmark.parser.beta.InlineParserState;
import org.commonmark.parser.beta.ParsedInline;
import org.commonmark.parser.beta.Position;
import org.commonmark.parser.beta.Scanner;

/** Parses LaTeX between {@code $}, {@code $$}, {@code \( \)} or {@code \[ \]}. */
final class FormulaParser implements InlineContentParserFactory, InlineContentParser {
  /** A formula's LaTeX source, without its delimiters. */
  static final class Formula extends CustomNode {
    final String source;
    final boolean display;

    Formula(String source, boolean display) {
      this.source = source;
      this.display = display;
    }
  }

  @Override
  public Set<Character> getTriggerCharacters() {
    return Set.of('$', '\\');
  }

  @Override
  public InlineContentParser create() {
    return this;
  }

  @Override
  public ParsedInline tryParse(InlineParserState state) {
    Scanner scanner = state.scanner();
    if (scanner.next("$$")) {
      return parseFormula(scanner, "$$", "$$", true);
    }
    if (scanner.next("\\[")) {
      return parseFormula(scanner, "\\[", "\\]", true);
    }
    if (scanner.next("\\(")) {
      return parseFormula(scanner, "\\(", "\\)", false);
    }
    return scanner.next('$') ? parseFormula(scanner, "$", "$", false) : ParsedInline.none();
  }

  /** Stops at the next opening delimiter or code span, which keeps parsing linear. */
  private static ParsedInline parseFormula(
      Scanner scanner, String opening, String closing, boolean display) {
    Position start = scanner.position();
    while (scanner.hasNext() && scanner.peek() != '`') {
      Position end = scanner.position();
      if (scanner.next(closing)) {
        String source = scanner.getSource(start, end).getContent();
        return isFormula(source, opening, scanner.peek())
            ? ParsedInline.of(new Formula(source.strip(), display), scanner.position())
            : ParsedInline.none();
      }
      if (scanner.next(opening)) {
        break;
      }
      scanner.next();
    }
    return ParsedInline.none();
  }

  /** Excludes prices such as "$5 or $6", shell variables, and escaped brackets around text. */
  private static boolean isFormula(String source, String opening, char following) {
    return !source.isBlank()
        && switch (opening) {
          case "$" ->
              source.equals(source.strip())
                  && !Character.isLetterOrDigit(following)
                  && following != '{';
          case "\\[" -> source.chars().anyMatch(character -> "\\^_=+".indexOf(character) >= 0);
          default -> true;
        };
  }
}
