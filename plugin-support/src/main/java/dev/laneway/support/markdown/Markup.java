package dev.laneway.support.markdown;

import static java.util.stream.Collectors.joining;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.support.markdown.StyledText.Range;
import java.util.ArrayDeque;
import java.util.Queue;

/** A dialect that encodes styles in the text, such as HTML or Markdown. */
public interface Markup extends Dialect {
  /**
   * Escapes {@code text} so that it displays literally and triggers no mention. The escaped form of
   * {@link Chunk#plain} is also within the length limit.
   */
  String escape(String text);

  /**
   * Wraps non-empty text in the markup for {@code style}.
   *
   * @param inner the <b>unescaped</b> code for {@link Style#CODE} and {@link Style#CODE_BLOCK};
   *     otherwise formatted markup
   * @param detail the unescaped language or URL; see {@link Style}
   */
  String wrap(Style style, String inner, String detail);

  @Override
  default String format(StyledText text) {
    return formatRange(text.text(), 0, text.text().length(), new ArrayDeque<>(text.ranges()));
  }

  /** Returns the text to send for {@code chunk} on a platform that always parses markup. */
  default String textOf(Chunk chunk) {
    return chunk.formatted() != null ? chunk.formatted() : escape(chunk.plain());
  }

  /**
   * Wraps each non-blank line in {@code before} and {@code after}, for markup that cannot span
   * lines.
   */
  static String eachLine(String text, String before, String after) {
    if (!text.contains("\n") && !text.isBlank()) {
      return before + text + after;
    }
    return text.lines()
        .map(line -> line.isBlank() ? line : before + line + after)
        .collect(joining("\n"));
  }

  private String formatRange(String text, int from, int to, Queue<Range> ranges) {
    if (!hasRangeBefore(ranges, to)) {
      return escape(text.substring(from, to));
    }
    StringBuilder output = new StringBuilder(2 * (to - from));
    int position = from;
    while (hasRangeBefore(ranges, to)) {
      Range range = ranges.remove();
      String inner =
          range.style() == Style.CODE || range.style() == Style.CODE_BLOCK
              ? text.substring(range.start(), range.end())
              : formatRange(text, range.start(), range.end(), ranges);
      output.append(escape(text.substring(position, range.start())));
      output.append(wrap(range.style(), inner, range.detail()));
      position = range.end();
    }
    return output.append(escape(text.substring(position, to))).toString();
  }

  private static boolean hasRangeBefore(Queue<Range> ranges, int offset) {
    return !ranges.isEmpty() && ranges.element().start() < offset;
  }
}
