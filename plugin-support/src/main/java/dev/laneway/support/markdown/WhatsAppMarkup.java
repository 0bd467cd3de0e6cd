package dev.laneway.support.markdown;

/** The markup of both WhatsApp channels. It has no escapes, labelled links or textual mentions. */
public final class WhatsAppMarkup implements Markup {
  @Override
  public Measure measure() {
    return Measure.RAW_CHARACTERS;
  }

  @Override
  public boolean shows(Style style) {
    return style != Style.LINK && style != Style.QUOTE;
  }

  @Override
  public String escape(String text) {
    return text;
  }

  @Override
  public String wrap(Style style, String inner, String detail) {
    String delimiter =
        switch (style) {
          case BOLD -> "*";
          case ITALIC -> "_";
          case STRIKETHROUGH -> "~";
          case CODE -> inner.contains("`") ? "" : "`";
          case CODE_BLOCK -> inner.contains("```") ? "" : "```";
          case LINK, QUOTE -> "";
        };
    return style == Style.CODE_BLOCK
        ? delimiter + inner + delimiter
        : Markup.eachLine(inner, delimiter, delimiter);
  }
}
