package dev.laneway.imessage;

import dev.laneway.support.markdown.Markup;
import dev.laneway.support.markdown.Measure;
import dev.laneway.support.markdown.Style;
import java.util.regex.Pattern;

/** Plain text with URLs in angle brackets, which suppresses link previews in Messages. */
final class IMessageMarkup implements Markup {
  private static final Pattern URL_PATTERN =
      Pattern.compile("(?iU)https?://[^\\s<>，。、；：！？（）「」]*[^\\s<>.,;:!?)，。、；：！？（）「」]");

  @Override
  public Measure measure() {
    return Measure.RAW_CHARACTERS;
  }

  @Override
  public boolean shows(Style style) {
    return false;
  }

  @Override
  public String escape(String text) {
    return text.contains("://") ? URL_PATTERN.matcher(text).replaceAll("<$0>") : text;
  }

  @Override
  public String wrap(Style style, String inner, String detail) {
    return inner;
  }
}
