package dev.laneway.background.config;

import java.time.DateTimeException;
import java.time.ZoneId;

/** Parses time zone ids. */
public final class TimeZoneParser {
  private TimeZoneParser() {}

  /**
   * Returns the zone with the id {@code name}, ignoring case.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static ZoneId parse(String name) {
    String strippedName = name.strip();
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(strippedName::equalsIgnoreCase)
              .findAny()
              .orElse(strippedName));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "\"" + name + "\" is no time zone; write one such as Europe/Rome or UTC", e);
    }
  }
}
