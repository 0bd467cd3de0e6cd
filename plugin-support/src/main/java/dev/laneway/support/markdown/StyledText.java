package dev.laneway.support.markdown;

import java.util.List;

/**
 * The displayed text of one message, with its styles.
 *
 * @param ranges sorted by start offset, outer before inner. They are non-empty and properly nested,
 *     and none contains a range of the same style
 */
public record StyledText(String text, List<Range> ranges) {
  /**
   * A style from {@code start} (inclusive) to {@code end} (exclusive), in UTF-16 code units.
   *
   * @param detail the language or URL as described in {@link Style}; otherwise empty
   */
  public record Range(Style style, int start, int end, String detail) {}

  public static StyledText unstyled(String text) {
    return new StyledText(text, List.of());
  }
}
