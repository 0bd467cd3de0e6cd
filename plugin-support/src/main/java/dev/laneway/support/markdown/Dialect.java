package dev.laneway.support.markdown;

import dev.laneway.plugin.channel.Chunk;

/** A platform's format for styled text. Most dialects implement {@link Markup}. */
public interface Dialect {
  Measure measure();

  /**
   * Returns true if the platform supports {@code style}. An unsupported style is omitted, except
   * that a link becomes {@code label (url)} and quoted lines start with {@code >}.
   */
  default boolean shows(Style style) {
    return true;
  }

  /** Returns the value of {@link Chunk#formatted} for {@code text}. */
  String format(StyledText text);

  /**
   * Returns the fraction of any additional platform limit, such as a maximum entity count, that the
   * message uses. If it exceeds 1, the splitter retries with a proportionally shorter message.
   */
  default double load(StyledText text, String formatted) {
    return 0;
  }
}
