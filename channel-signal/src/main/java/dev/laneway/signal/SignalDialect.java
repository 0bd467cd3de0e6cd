package dev.laneway.signal;

import static java.util.stream.Collectors.joining;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.support.markdown.Dialect;
import dev.laneway.support.markdown.Measure;
import dev.laneway.support.markdown.Style;
import dev.laneway.support.markdown.StyledText;
import java.util.List;
import java.util.Map;

/**
 * Formats Signal's style ranges. A formatted chunk is one line of signal-cli's {@code
 * start:length:STYLE} entries, followed by the text.
 */
final class SignalDialect implements Dialect {
  private static final Map<Style, String> STYLE_NAMES =
      Map.of(
          Style.BOLD, "BOLD",
          Style.ITALIC, "ITALIC",
          Style.STRIKETHROUGH, "STRIKETHROUGH",
          Style.CODE, "MONOSPACE",
          Style.CODE_BLOCK, "MONOSPACE");

  /** Returns the parameters of {@code send} for a chunk. */
  static Map<String, Object> toSendParams(Chunk chunk) {
    if (chunk.formatted() == null) {
      return Map.of("message", chunk.plain());
    }
    String[] stylesAndText = chunk.formatted().split("\n", 2);
    return stylesAndText[0].isEmpty()
        ? Map.of("message", stylesAndText[1])
        : Map.of(
            "message", stylesAndText[1], "textStyle", List.of(stylesAndText[0].split(" ", -1)));
  }

  @Override
  public Measure measure() {
    return Measure.VISIBLE_BYTES;
  }

  @Override
  public boolean shows(Style style) {
    return STYLE_NAMES.containsKey(style);
  }

  @Override
  public String format(StyledText text) {
    return text.ranges().stream()
            .map(range ->
                range.start()
                    + ":"
                    + (range.end() - range.start())
                    + ":"
                    + STYLE_NAMES.get(range.style()))
            .collect(joining(" "))
        + "\n"
        + text.text();
  }
}
