package dev.laneway.app.tui;

import dev.laneway.app.terminal.TerminalSanitizer;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;

/** The text styles. Applying one also removes terminal control sequences. */
enum TuiStyle {
  PLAIN(AttributedStyle.DEFAULT),
  FAINT(AttributedStyle.DEFAULT.faint()),
  USER(AttributedStyle.BOLD.foreground(AttributedStyle.CYAN)),
  WAITING(AttributedStyle.DEFAULT.foreground(AttributedStyle.YELLOW)),
  ERROR(AttributedStyle.DEFAULT.foreground(AttributedStyle.RED));

  @SuppressWarnings("ImmutableEnumChecker") // AttributedStyle is immutable, but not annotated.
  private final AttributedStyle style;

  TuiStyle(AttributedStyle style) {
    this.style = style;
  }

  AttributedString apply(String text) {
    return new AttributedString(TerminalSanitizer.sanitizeText(text).replace("\t", "    "), style);
  }
}
