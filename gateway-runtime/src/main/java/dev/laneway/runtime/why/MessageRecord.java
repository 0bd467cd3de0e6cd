package dev.laneway.runtime.why;

import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.api.SearchQueries;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;

/** The stored record of an admitted or rejected message. */
public sealed interface MessageRecord {
  /**
   * Returns the message number. Rejection log numbers are negated, so the two ranges do not
   * overlap.
   */
  long number();

  Instant timestamp();

  MessageSource source();

  String state();

  Severity severity();

  /** A message that passed admission. */
  record Admitted(StoredMessage message) implements MessageRecord {
    @Override
    public long number() {
      return message.number();
    }

    @Override
    public Instant timestamp() {
      return message.receivedAt();
    }

    @Override
    public MessageSource source() {
      return message.source();
    }

    @Override
    public String state() {
      OutcomeRecord outcome = message.state().outcome();
      return EnumNames.format(outcome == null ? message.state().phase() : outcome.outcome());
    }

    @Override
    public Severity severity() {
      OutcomeRecord outcome = message.state().outcome();
      if (outcome == null) {
        return Severity.PENDING;
      }
      return switch (outcome.outcome()) {
        case ANSWERED, HANDLED -> Severity.GOOD;
        case SUMMARIZED, SUPERSEDED, CANCELLED -> Severity.NEUTRAL;
        case DROPPED, REFUSED, FAILED -> Severity.BAD;
      };
    }
  }

  /** A message that admission rejected. */
  record Rejected(SearchQueries.RejectedMessage entry) implements MessageRecord {
    @Override
    public long number() {
      return -entry.number();
    }

    @Override
    public Instant timestamp() {
      return entry.rejection().at();
    }

    @Override
    public MessageSource source() {
      return entry.rejection().source();
    }

    @Override
    public String state() {
      return "turned-away";
    }

    @Override
    public Severity severity() {
      return Severity.BAD;
    }
  }
}
