package dev.laneway.benchmarks.commands;

import com.google.common.base.Stopwatch;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.PairingTable;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.StoredMessage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Populates a database with the data of a long-running Telegram bot. */
public final class SampleStore {
  private static final AccountId BOT = new AccountId("telegram", "default");
  private static final int MESSAGES_PER_SESSION = 10;
  private static final int MESSAGES_PER_COMMIT = 20_000;
  private static final int MESSAGES_PER_FAILED_REPLY = 1000;
  private static final int MESSAGES_PER_PAIRING = 1000;
  static final long FIRST_USER_ID = 500_000_000;
  static final String GROUP_CHAT_ID = "-1001234";
  public static final String ACTIVE_SENDER = "telegram:" + FIRST_USER_ID;
  private static final int MESSAGES_PER_GROUP = 50;

  private static final String SAMPLE_TEXT =
      " Could you look into the failing build and tell me what you find?".repeat(3);

  private SampleStore() {}

  /**
   * Inserts {@code messageCount} answered messages, 10% of them in one group chat, and as many
   * rejections as the log retains.
   */
  public static void populateDatabase(Path database, int messageCount) {
    populateDatabase(database, messageCount, () -> SAMPLE_TEXT);
  }

  /**
   * Like {@link #populateDatabase(Path, int)}, with each question and answer from {@code texts}.
   */
  static void populateDatabase(Path database, int messageCount, Supplier<String> texts) {
    Instant start = Instant.now().minusSeconds(messageCount + RejectionLog.MAX_ENTRIES);
    try (Store store = SqlStore.openSqlite(database)) {
      Store.WriteTransaction transaction = store.begin();
      for (int i = 0; i < Math.min(messageCount, RejectionLog.MAX_ENTRIES); i++) {
        MessageSource rejectedSource = createSource("g" + i, 900_000_000L + i, false);
        transaction
            .tables()
            .rejections()
            .add(
                new RejectionLog.Rejection(
                    start, rejectedSource, "the sender is not on the allowlist", "Add them."));
      }
      for (int i = 0; i < messageCount; i++) {
        int session = i / MESSAGES_PER_SESSION;
        MessageSource source = createSource("" + i, FIRST_USER_ID + session, session % 10 == 0);
        insertTurn(transaction.tables(), source, start.plusSeconds(i + 1), texts);
        if (i % MESSAGES_PER_PAIRING == 0) {
          transaction
              .tables()
              .pairing()
              .addPaired(
                  new PairingTable.PairedSender(
                      BOT, source.senderId(), source.senderName(), start));
        }
        if (i % MESSAGES_PER_COMMIT == 0) {
          transaction.commit();
          transaction = store.begin();
        }
      }
      transaction.commit();
      var stopwatch = Stopwatch.createStarted();
      for (boolean hasPending = true; hasPending; ) {
        transaction = store.begin();
        hasPending = transaction.tables().textIndex().indexPending();
        transaction.commit();
      }
      System.out.printf("Indexed %,d messages and their history in %s%n", messageCount, stopwatch);
    }
  }

  /**
   * Inserts {@code messageCount} answered messages in many group chats. Every tenth is from {@link
   * #ACTIVE_SENDER}.
   */
  public static void populateGroupChats(Path database, int messageCount) {
    try (Store store = SqlStore.openSqlite(database)) {
      Store.WriteTransaction transaction = store.begin();
      for (int i = 0; i < messageCount; i++) {
        long userId = FIRST_USER_ID + i % 10;
        var source =
            new MessageSource(
                BOT,
                Address.of("-100" + i / MESSAGES_PER_GROUP),
                "" + i,
                "telegram:" + userId,
                "Person " + userId,
                Role.MEMBER,
                true);
        // Each sender's lines share a long prefix, as those of a script do.
        String text = "\nReport of %d on the nightly build number %d.".formatted(userId, i);
        insertTurn(transaction.tables(), source, Instant.now(), () -> text);
      }
      transaction.commit();
    }
  }

  private static MessageSource createSource(String id, long userId, boolean isGroup) {
    return new MessageSource(
        BOT,
        Address.of(isGroup ? GROUP_CHAT_ID : "" + userId),
        id,
        "telegram:" + userId,
        "Person " + userId,
        Role.MEMBER,
        isGroup);
  }

  /** Inserts the rows of one answered message. */
  private static void insertTurn(
      Tables tables, MessageSource source, Instant timestamp, Supplier<String> texts) {
    String key =
        "agent:main:telegram:"
            + (source.isGroup() ? "group:" : "direct:")
            + source.address().chat();
    String text = "Question " + source.id() + "." + texts.get();
    String answer = texts.get();
    var options =
        new ExecutionOptions(
            ExecutionOptions.Kind.PROMPT,
            ResolvedSettings.BUILT_IN,
            ExecutionOptions.MAIN_LANES,
            "");
    ProcessingState state =
        ProcessingState.initial(Phase.QUEUED)
            .enterRun(timestamp, false)
            .withOutcome(
                new OutcomeRecord(Outcome.ANSWERED, "it started a run", "", ""),
                timestamp.plusMillis(900),
                0);
    long number =
        tables
            .messages()
            .insert(
                new StoredMessage(
                    0, key, timestamp, source, MessageContent.of(text), options, state));
    var reply = new OutboxRow.Payload.Text(new Chunk(null, answer));
    OutboxRow.Status attempted = OutboxRow.Status.pending(timestamp, timestamp).withAttempt();
    OutboxRow.Status status =
        number % MESSAGES_PER_FAILED_REPLY == 1
            ? attempted.markUndeliverable("the bot was muted", timestamp)
            : attempted.markSent("s" + number, timestamp.plusMillis(950));
    tables
        .outbox()
        .insert(
            new OutboxRow(
                0, number, key, BOT, source.address(), null, true, reply, timestamp, status));

    Optional<SessionRow> stored = tables.sessions().find(key);
    SessionRow row =
        stored.orElseGet(() -> SessionRow.empty(key).withTitle(Excerpts.truncateToLine(text, 80)));
    long lastPosition = row.lastPosition();
    tables
        .history()
        .append(
            key,
            new HistoryItem(
                lastPosition + 1,
                timestamp,
                new Entry.User(source.id(), source.senderName(), "", text, List.of())));
    tables
        .history()
        .append(
            key,
            new HistoryItem(
                lastPosition + 2,
                timestamp,
                new Entry.Assistant(source.id(), answer, List.of(), List.of())));
    SessionRow next = row.withLastPosition(lastPosition + 2).withUpdatedAt(timestamp);
    if (stored.isEmpty()) {
      tables.sessions().insert(next);
    } else {
      tables.sessions().update(next, row.epoch());
    }
  }
}
