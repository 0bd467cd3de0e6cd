package dev.laneway.app.tui;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jline.keymap.KeyMap;
import org.jline.reader.Binding;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.UserInterruptException;
import org.jline.reader.Widget;
import org.jline.reader.impl.LineReaderImpl;
import org.jline.reader.impl.completer.StringsCompleter;
import org.jline.terminal.Terminal;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/**
 * The input line, with a redrawable live area above it. One {@code readLine} call spans the whole
 * session, so that no keystroke is echoed or lost between messages; the live area is its prompt.
 */
final class LineEditor extends LineReaderImpl {
  /** The timeout that distinguishes the Esc key from the start of an escape sequence. */
  private static final long ESCAPE_TIMEOUT_MILLIS = 100;

  private AttributedString liveArea = AttributedString.EMPTY;

  LineEditor(Terminal terminal) {
    super(terminal, "laneway", new HashMap<>());
    setVariable(LineReader.AMBIGUOUS_BINDING, ESCAPE_TIMEOUT_MILLIS);
    setVariable(LineReader.SECONDARY_PROMPT_PATTERN, "  ");
    setVariable(LineReader.BLINK_MATCHING_PAREN, 0L);
    option(Option.DISABLE_EVENT_EXPANSION, true);
    option(Option.ERASE_LINE_ON_FINISH, true);
    option(Option.INSERT_TAB, true);
  }

  /** Reads until Ctrl-D or Ctrl-C, or until {@code onLine} returns false. */
  void readLines(
      Predicate<String> onLine, Runnable onEscape, Supplier<Collection<String>> commands) {
    setCompleter(new StringsCompleter(commands));
    KeyMap<Binding> keys = requireNonNull(getKeyMaps().get(LineReader.MAIN));
    keys.bind((Widget) () -> submitLine(onLine), "\r", "\n");
    keys.bind(
        (Widget)
            () -> {
              onEscape.run();
              return true;
            },
        KeyMap.esc());
    try {
      readLine();
    } catch (EndOfFileException | UserInterruptException _) {
      // Ctrl-D and Ctrl-C exit the client without cancelling the gateway's runs.
    }
  }

  private boolean submitLine(Predicate<String> onLine) {
    String line = getBuffer().toString().strip();
    getBuffer().clear();
    if (!line.isEmpty()) {
      getHistory().add(line);
      getHistory().moveToEnd();
      if (!onLine.test(line)) {
        throw new EndOfFileException();
      }
    }
    return true;
  }

  /** Prints {@code finalLines} and redraws the live area atomically. Thread-safe. */
  void redraw(List<AttributedString> finalLines, List<AttributedString> liveLines) {
    lock.lock();
    try {
      liveArea = AttributedString.join(AttributedString.NEWLINE, liveLines);
      prompt = liveArea;
      if (!finalLines.isEmpty()) {
        printAbove(
            AttributedString.join(AttributedString.NEWLINE, finalLines).toAnsi(terminal) + "\n");
      } else if (isReading()) {
        redisplay();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Returns the terminal width, or {@link Integer#MAX_VALUE} if it is unknown. */
  int getColumnCount() {
    int columns = terminal.getSize().getColumns();
    return columns > 0 ? columns : Integer.MAX_VALUE;
  }

  /** Bypasses JLine's {@code %} expansion, because the prompt contains model output. */
  @Override
  public void setPrompt(@Nullable String ignored) {
    prompt = liveArea;
  }
}
