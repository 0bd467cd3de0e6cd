package dev.laneway.runtime.why;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.laneway.plugin.text.EnumNames;

/** The severity of a trace event or message. It is the JSON field {@code tone}. */
public enum Severity {
  GOOD,
  PENDING,
  BAD,
  NEUTRAL;

  @JsonValue
  public String toJsonValue() {
    return EnumNames.format(this);
  }
}
