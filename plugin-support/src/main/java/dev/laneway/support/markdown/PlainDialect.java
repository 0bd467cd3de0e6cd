package dev.laneway.support.markdown;

/** Text without any markup, measured in UTF-16 units. */
public final class PlainDialect implements Dialect {
  @Override
  public Measure measure() {
    return Measure.VISIBLE_CHARACTERS;
  }

  @Override
  public boolean shows(Style style) {
    return false;
  }

  @Override
  public String format(StyledText text) {
    return text.text();
  }
}
