package dev.laneway.store;

import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Sample rows and transaction helpers. */
final class Samples {
  static final AccountId BOT = new AccountId("telegram", "default");
  static final Instant NOW = Instant.parse("2027-01-02T10:00:00.123Z");

  private Samples() {}

  static MessageSource createSource(String id) {
    return new MessageSource(
        BOT,
        new Address("chat", "topic"),
        id,
        "telegram:7",
        "Ada",
        Role.OWNER,
        true,
        List.of(new MessageSource.AccessAttribute(MessageSource.AccessAttribute.Kind.ROLE, "5")));
  }

  static StoredMessage createMessage(String session, String id) {
    return new StoredMessage(
        0,
        session,
        NOW,
        createSource(id),
        MessageContent.of("hello"),
        new ExecutionOptions(
            ExecutionOptions.Kind.PROMPT,
            ResolvedSettings.BUILT_IN,
            ExecutionOptions.MAIN_LANES,
            ""),
        ProcessingState.initial(Phase.QUEUED));
  }

  static ProcessingState createAnsweredState() {
    return ProcessingState.initial(Phase.QUEUED)
        .withGroupNumber(4)
        .enterRun(NOW, true)
        .withOutcome(
            new OutcomeRecord(Outcome.ANSWERED, "reason", "detail", "notice"),
            NOW.plusSeconds(1),
            9);
  }

  static SessionRow createSession(String key, Instant updatedAt) {
    return new SessionRow(
        key,
        "title",
        updatedAt,
        1,
        2,
        3,
        QueueOverride.NONE,
        "model",
        ReasoningEffort.XHIGH,
        "state",
        new TokenUsage(4, 5, 1, 2, 3));
  }

  static OutboxRow createChunk(long message, String chat, String text) {
    return new OutboxRow(
        0,
        message,
        "s",
        BOT,
        new Address(chat, "topic"),
        "41",
        true,
        new OutboxRow.Payload.Text(new Chunk("<b>" + text + "</b>", text)),
        NOW,
        OutboxRow.Status.pending(NOW.plusSeconds(1), NOW.plusSeconds(60)));
  }

  static <T> T callInTransaction(Store store, Function<Tables, T> action) {
    Store.WriteTransaction transaction = store.begin();
    try {
      T result = action.apply(transaction.tables());
      transaction.commit();
      return result;
    } catch (RuntimeException e) {
      transaction.rollback();
      throw e;
    }
  }

  static void runInTransaction(Store store, Consumer<Tables> action) {
    callInTransaction(
        store,
        tables -> {
          action.accept(tables);
          return true;
        });
  }
}
