package dev.laneway.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.runtime.GraphFixture;
import dev.laneway.runtime.config.RetentionConfig;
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
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.StoredMessage;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class RetentionDeleterTest {
  private static final Instant CUTOFF = Instant.parse("2027-01-01T00:00:00Z");
  private static final Instant BEFORE_CUTOFF = CUTOFF.minusSeconds(1);
  private static final AccountId ACCOUNT = new AccountId("telegram", "default");

  private Store store;
  private TransactionLoop loop;
  private GraphFixture graph;
  private RetentionDeleter deleter;
  private int transactionCount;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    graph = new GraphFixture(directory, "{}");
    store = graph.get(Store.class);
    loop = graph.get(TransactionLoop.class);
    graph.get(Pipeline.class).start().join();
    SessionControl sessions = mock(SessionControl.class);
    when(sessions.tryLockUnloaded(any(), any()))
        .thenAnswer(call -> ++transactionCount > 0 && !call.getArgument(1).equals("in memory"));
    deleter = new RetentionDeleter(loop, store, sessions);
  }

  @AfterEach
  void tearDown() {
    graph.close();
  }

  @Test
  void deleteMessages_mixedStates_deletesOnlyEndedAndDelivered() throws Exception {
    List<Long> retained = new ArrayList<>();
    writeTables(tables -> {
      retained.add(insertMessage(tables, "s", null));
      for (int i = 0; i < 2 * RetentionDeleter.BATCH_SIZE; i++) {
        insertOutboxRow(
            tables,
            insertMessage(tables, "s", BEFORE_CUTOFF),
            "s",
            status -> status.markSent("1", BEFORE_CUTOFF));
      }
      retained.add(insertMessage(tables, "s", CUTOFF));
      retained.add(
          insertOutboxRow(
              tables, insertMessage(tables, "s", BEFORE_CUTOFF), "s", status -> status));
      retained.add(
          insertOutboxRow(
              tables,
              insertMessage(tables, "s", BEFORE_CUTOFF),
              "s",
              status -> status.markUndeliverable("blocked", BEFORE_CUTOFF)));
      // The newest message is retained, so that its number is not reused.
      retained.add(insertMessage(tables, "s", BEFORE_CUTOFF));
    });
    deleter.deleteMessagesEndedBefore(CUTOFF);
    assertThat(readTables(tables -> tables.messages().listLatestInSession("s", 1000)))
        .extracting(StoredMessage::number)
        .isEqualTo(retained.reversed());
    assertThat(readTables(tables -> tables.outbox().listForMessage(2))).isEmpty();
  }

  @Test
  void deleteSessions_mixedStates_deletesOnlyIdle() throws Exception {
    writeTables(tables -> {
      for (String key : List.of("idle", "unfinished", "unsent", "in memory")) {
        tables.sessions().insert(SessionRow.empty(key).withUpdatedAt(BEFORE_CUTOFF));
      }
      tables.sessions().insert(SessionRow.empty("recent").withUpdatedAt(CUTOFF));
      insertMessage(tables, "idle", BEFORE_CUTOFF);
      insertMessage(tables, "unfinished", null);
      insertOutboxRow(
          tables, insertMessage(tables, "unsent", BEFORE_CUTOFF), "unsent", status -> status);
    });
    assertThat(deleter.deleteSessionsUnusedSince(CUTOFF)).isEqualTo(1);
    assertThat(readTables(tables -> tables.sessions().list("", null, 9)))
        .extracting(SessionRow::key)
        .containsExactlyInAnyOrder("unfinished", "unsent", "in memory", "recent");
    assertThat(
            readTables(tables -> tables.messages().find(1).stream().toList())
                .getFirst()
                .content()
                .text())
        .isEmpty();
  }

  @Test
  void deleteSession_longHistory_usesBatchesUnlessUpdated() throws Exception {
    int length = 3 * RetentionDeleter.BATCH_SIZE;
    SessionRow row = SessionRow.empty("long").withLastPosition(length).withUpdatedAt(BEFORE_CUTOFF);
    writeTables(tables -> {
      tables.sessions().insert(row);
      tables.files().put("long", "f", new FileData("f", "text/plain", new byte[1]), BEFORE_CUTOFF);
      for (int position = 1; position <= length; position++) {
        tables
            .history()
            .append("long", new HistoryItem(position, BEFORE_CUTOFF, new Entry.Reset()));
      }
    });
    assertThat(deleter.deleteSession(row.withUpdatedAt(BEFORE_CUTOFF.minusSeconds(1)))).isFalse();
    assertThat(readTables(tables -> tables.history().listFrom("long", 1))).hasSize(length);

    transactionCount = 0;
    assertThat(deleter.deleteSession(row)).isTrue();
    assertThat(transactionCount).isEqualTo(4);
    assertThat(readTables(tables -> tables.history().listFrom("long", 1))).isEmpty();
    assertThat(readTables(tables -> tables.files().get("long", "f").stream().toList())).isEmpty();
  }

  @Test
  void retentionConfig_periodBelowMinimum_throws() {
    assertThatThrownBy(() -> new RetentionConfig(Duration.ofDays(7), null))
        .hasMessageContaining("redeliver");
    assertThatThrownBy(() -> new RetentionConfig(null, Duration.ofMillis(90)))
        .hasMessageContaining("90d");
  }

  private static long insertMessage(Tables tables, String session, @Nullable Instant endedAt) {
    ProcessingState queued = ProcessingState.initial(Phase.QUEUED);
    return tables
        .messages()
        .insert(
            new StoredMessage(
                0,
                session,
                BEFORE_CUTOFF,
                new MessageSource(
                    ACCOUNT,
                    Address.of("7"),
                    UUID.randomUUID().toString(),
                    "telegram:7",
                    "Ada",
                    Role.MEMBER,
                    false),
                MessageContent.of("hello"),
                new ExecutionOptions(
                    ExecutionOptions.Kind.PROMPT,
                    ResolvedSettings.BUILT_IN,
                    ExecutionOptions.MAIN_LANES,
                    ""),
                endedAt == null
                    ? queued
                    : queued.withOutcome(OutcomeRecord.of(Outcome.ANSWERED, ""), endedAt, 0)));
  }

  private static long insertOutboxRow(
      Tables tables, long message, String session, UnaryOperator<OutboxRow.Status> transition) {
    var payload = new OutboxRow.Payload.Unrendered("hi");
    OutboxRow.Status status = transition.apply(OutboxRow.Status.pending(BEFORE_CUTOFF, CUTOFF));
    tables
        .outbox()
        .insert(
            new OutboxRow(
                0,
                message,
                session,
                ACCOUNT,
                Address.of("7"),
                null,
                true,
                payload,
                BEFORE_CUTOFF,
                status));
    return message;
  }

  private void writeTables(Consumer<Tables> writer) {
    loop.run(transaction -> writer.accept(transaction.tables())).join();
  }

  private <T> List<T> readTables(Function<Tables, List<T>> query) {
    return store.read(query);
  }
}
