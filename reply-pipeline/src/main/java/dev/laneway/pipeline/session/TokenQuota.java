package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.UsageKey;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Optional;

/** Records each sender's token usage, and enforces {@code limits.tokensPerDay}. */
public final class TokenQuota {
  private TokenQuota() {}

  public static void recordUsage(
      Transaction transaction, Session session, MessageSource source, ModelUsage usage) {
    if (usage.tokens().sumTokens() > 0) {
      session.updateRow(row -> row.addUsage(usage.tokens()));
      recordSenderUsage(transaction, session.key(), source, usage);
    }
  }

  public static void recordSenderUsage(
      Transaction transaction, String sessionKey, MessageSource source, ModelUsage usage) {
    var key =
        new UsageKey(
            getUtcDate(transaction),
            source.senderId(),
            source.account().channel(),
            source.address().chat(),
            SessionKey.parse(sessionKey).map(SessionKey::agentId).orElse(""),
            usage.model());
    transaction.tables().usage().add(key, usage.tokens());
  }

  /** Prefetches what {@link #checkQuota} reads. */
  public static void prefetchUsage(
      Transaction transaction, MessageSource source, LimitsConfig limits) {
    if (isLimited(source, limits)) {
      transaction.tables().usage().prefetchUsage(source.senderId(), getUtcDate(transaction));
    }
  }

  private static boolean isLimited(MessageSource source, LimitsConfig limits) {
    return limits.tokensPerDay() != 0 && !source.role().isOwner();
  }

  public static long getTokensUsedToday(Transaction transaction, MessageSource source) {
    return transaction
        .tables()
        .usage()
        .getUsage(source.senderId(), getUtcDate(transaction))
        .sumTokens();
  }

  /**
   * Returns the outcome for a message whose sender has reached the daily limit; empty if the
   * message may run.
   */
  public static Optional<OutcomeRecord> checkQuota(
      Transaction transaction, MessageSource source, LimitsConfig limits) {
    long dailyLimit = limits.tokensPerDay();
    if (!isLimited(source, limits) || getTokensUsedToday(transaction, source) < dailyLimit) {
      return Optional.empty();
    }
    return Optional.of(
        OutcomeRecord.of(Outcome.REFUSED, "its sender had used the day's " + dailyLimit + " tokens")
            .withDetail("Raise limits.tokensPerDay.")
            .withNotice(
                "You have used today's allowance of %d tokens, so this message was not run. It renews at 00:00 UTC."
                    .formatted(dailyLimit)));
  }

  private static LocalDate getUtcDate(Transaction transaction) {
    return LocalDate.ofInstant(transaction.now(), ZoneOffset.UTC);
  }
}
