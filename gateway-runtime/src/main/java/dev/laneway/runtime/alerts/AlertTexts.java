package dev.laneway.runtime.alerts;

import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.why.TextFormats;
import java.time.Instant;

/** The Markdown of alerts. */
final class AlertTexts {
  private static final int MAX_ERROR_LENGTH = 400;

  private AlertTexts() {}

  /** Formats an alert. {@code error} is a code span, because it can come from another server. */
  static String formatFailure(String subject, String error, Instant since, Instant now) {
    return "**Alert:** %s has been failing for %s: %s"
        .formatted(
            subject,
            TextFormats.formatDuration(since, now),
            Excerpts.toCodeSpan(error, MAX_ERROR_LENGTH));
  }

  static String formatRecovery(String subject, Instant since, Instant now) {
    return "**Recovered:** %s works again, after %s."
        .formatted(subject, TextFormats.formatDuration(since, now));
  }
}
