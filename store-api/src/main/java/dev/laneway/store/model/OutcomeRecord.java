package dev.laneway.store.model;

import dev.laneway.plugin.session.Outcome;

/**
 * How a message ended, and why.
 *
 * @param reason the cause, in a form that can be shown to the sender
 * @param detail the underlying error or the setting to change, for operators only; empty if none
 * @param notice the text that was sent to the sender; empty if none
 */
public record OutcomeRecord(Outcome outcome, String reason, String detail, String notice) {
  public static OutcomeRecord of(Outcome outcome, String reason) {
    return new OutcomeRecord(outcome, reason, "", "");
  }

  /** Returns a failure whose notice gives the sender {@code reason}. */
  public static OutcomeRecord ofFailure(String reason, String detail) {
    return new OutcomeRecord(
        Outcome.FAILED, reason, detail, "No answer: " + reason.replaceFirst("\\.$", "") + ".");
  }

  public OutcomeRecord withDetail(String detail) {
    return new OutcomeRecord(outcome, reason, detail, notice);
  }

  public OutcomeRecord withNotice(String notice) {
    return new OutcomeRecord(outcome, reason, detail, notice);
  }
}
