package dev.laneway.support.markdown;

/** A test dialect with markup of the form {@code <BOLD>x</BOLD>}. */
record TagDialect(Measure measure) implements Markup {
  @Override
  public String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  @Override
  public String wrap(Style style, String inner, String detail) {
    boolean isCode = style == Style.CODE || style == Style.CODE_BLOCK;
    return "<%s%s>%s</%1$s>"
        .formatted(style, detail.isEmpty() ? "" : " " + detail, isCode ? escape(inner) : inner);
  }
}
