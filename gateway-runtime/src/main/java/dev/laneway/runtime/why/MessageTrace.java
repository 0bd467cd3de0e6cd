package dev.laneway.runtime.why;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The processing history of one message.
 *
 * @param summary a one-sentence result
 * @param remediations settings to change or commands to run; empty if nothing failed
 */
public record MessageTrace(
    MessageSummary message,
    @JsonProperty("headline") String summary,
    @JsonProperty("steps") List<MessageTrace.Event> events,
    @JsonProperty("fixes") List<String> remediations) {
  /**
   * One event of the trace.
   *
   * @param at milliseconds since the epoch, or null if the event has no timestamp
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Event(
      @Nullable Long at,
      @JsonProperty("what") String type,
      String detail,
      @JsonProperty("tone") Severity severity) {}

  /**
   * Returns a copy for an unfinished message that is blocked by a {@code cause} that the store does
   * not record.
   */
  public MessageTrace withBlockingCause(String cause, String remediation) {
    return new MessageTrace(message, cause, events, List.of(remediation));
  }
}
