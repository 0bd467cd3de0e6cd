package dev.laneway.runtime.alerts;

import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The stored state of a subject's latest reported failure.
 *
 * @param since when the failure began
 * @param reportedAt when {@code state} was reported
 */
record Incident(State state, Instant since, Instant reportedAt) {
  private static final Pattern STORED_FORM =
      Pattern.compile("(failing|sends-failing|recovered) (\\d{1,18}) (\\d{1,18})");

  enum State {
    FAILING("failing"),
    SENDS_FAILING("sends-failing"),
    RECOVERED("recovered");

    private final String code;

    State(String code) {
      this.code = code;
    }
  }

  /** Parses the result of {@link #encode}. Returns empty for a corrupt value. */
  static Optional<Incident> decode(String text) {
    Matcher fields = STORED_FORM.matcher(text);
    return Stream.of(State.values())
        .filter(state -> fields.matches() && state.code.equals(fields.group(1)))
        .findFirst()
        .map(state ->
            new Incident(
                state,
                Instant.ofEpochMilli(Long.parseLong(fields.group(2))),
                Instant.ofEpochMilli(Long.parseLong(fields.group(3)))));
  }

  String encode() {
    return state.code + " " + since.toEpochMilli() + " " + reportedAt.toEpochMilli();
  }

  boolean isOpen() {
    return state != State.RECOVERED;
  }
}
