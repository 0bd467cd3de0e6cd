package dev.laneway.store;

import static dev.laneway.store.Samples.BOT;
import static dev.laneway.store.Samples.NOW;
import static dev.laneway.store.Samples.createAnsweredState;
import static dev.laneway.store.Samples.createChunk;
import static dev.laneway.store.Samples.createMessage;
import static dev.laneway.store.Samples.createSession;
import static dev.laneway.store.Samples.createSource;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.store.api.CorruptRowException;
import dev.laneway.store.api.GroupContextTable;
import dev.laneway.store.api.JobTable;
import dev.laneway.store.api.MessageEventTable;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.OutboxRow.State;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.PairingTable;
import dev.laneway.store.api.PendingHistoryTable;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.api.RetentionQueries;
import dev.laneway.store.api.RetryAfterTable;
import dev.laneway.store.api.SearchQueries;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.api.TaskTable;
import dev.laneway.store.api.TextIndex;
import dev.laneway.store.api.UsageTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.Schedule;
import dev.laneway.store.model.SettingSource;
import dev.laneway.store.model.StoredJob;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.StoredTask;
import dev.laneway.store.model.TaskOwner;
import dev.laneway.store.model.TaskSpec;
import dev.laneway.store.model.UsageKey;
import dev.laneway.store.model.UsageQuery;
import dev.laneway.store.model.WaitCause;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract that every database must satisfy. */
abstract class StoreContract {
  private static final StoredFile FILE =
      new StoredFile("f1", "a \"b\".png", "image/png", 5_000_000_000L);

  Store store;

  /** Opens this test's database, which is empty on the first call and the same on later calls. */
  abstract Store openDatabase();

  @BeforeEach
  void openStore() {
    store = openDatabase();
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  void write(Consumer<Tables> action) {
    Samples.runInTransaction(store, action);
  }

  long insert(StoredMessage message) {
    return Samples.callInTransaction(store, tables -> tables.messages().insert(message));
  }

  long insert(OutboxRow row) {
    return Samples.callInTransaction(store, tables -> tables.outbox().insert(row));
  }

  <T> List<T> readList(Function<Tables, List<T>> query) {
    return store.read(query);
  }

  <T> Optional<T> readOptional(Function<Tables, Optional<T>> query) {
    return store.read(query);
  }

  @Test
  void findMessage_afterReopen_returnsAllFields() {
    ResolvedSettings settings =
        ResolvedSettings.BUILT_IN
            .withOverride(QueueOverride.of(Mode.COLLECT), SettingSource.SESSION)
            .withOverride(
                new QueueOverride(null, Duration.ofDays(40), null, null), SettingSource.CHANNEL)
            .withOverride(new QueueOverride(null, null, 3, null), SettingSource.GLOBAL);
    MessageContent content =
        new MessageContent(
            "text",
            "quote",
            List.of(FILE, FILE),
            List.of(new Attachment.Remote("n", "t", 1, "l")),
            "album");
    StoredMessage message =
        new StoredMessage(
            0,
            "s",
            NOW,
            createSource("1"),
            content,
            new ExecutionOptions(
                ExecutionOptions.Kind.REPORT, settings, List.of("cron", "main"), "task"),
            createAnsweredState());
    long number = insert(message);

    store.close();
    store = openDatabase();

    assertThat(readOptional(tables -> tables.messages().find(number)))
        .contains(message.withNumber(number));
    assertThat(readOptional(tables -> tables.messages().find(BOT, "chat", "1")))
        .contains(message.withNumber(number));
    assertThat(
            readOptional(
                tables -> tables.messages().find(new AccountId("telegram", "other"), "chat", "1")))
        .isEmpty();
  }

  @Test
  void insertMessage_duplicateKey_fails() {
    insert(createMessage("s", "1"));
    assertThatThrownBy(() -> insert(createMessage("other", "1")))
        .isInstanceOf(StoreException.class);
    insert(createMessage("s", "2"));
    assertThat(readList(tables -> tables.messages().listLatestFromSender("telegram:7", 9)))
        .extracting(m -> m.source().id())
        .containsExactly("2", "1");
  }

  @Test
  void listUnfinished_returnsOldestFirst() {
    long answeredNumber = insert(createMessage("a", "1"));
    long editedNumber = insert(createMessage("b", "2"));
    long olderNumber = insert(createMessage("a", "3"));
    long newerNumber = insert(createMessage("a", "4"));
    write(tables ->
        tables
            .messages()
            .updateState(
                tables.messages().find(answeredNumber).orElseThrow().with(createAnsweredState())));
    write(tables -> tables.messages().updateContent(editedNumber, MessageContent.of("edited")));

    assertThat(readList(tables -> tables.messages().listSessionsWithUnfinished()))
        .containsExactly("b", "a");
    assertThat(readList(tables -> tables.messages().listUnfinished("a")))
        .extracting(StoredMessage::number)
        .containsExactly(olderNumber, newerNumber);
    assertThat(readList(tables -> tables.messages().listLatestInSession("a", 2)))
        .extracting(StoredMessage::number)
        .containsExactly(newerNumber, olderNumber);
    assertThat(readList(tables -> tables.messages().listUnfinished("b")))
        .containsExactly(
            createMessage("b", "2").withNumber(editedNumber).with(MessageContent.of("edited")));
  }

  static Stream<String> edgeCaseTexts() {
    return Stream.of(
        "",
        "a\0b",
        "\ud83d",
        "x\ude00\ud83d",
        "\ud83d😀",
        "\ufdd00000",
        "\ufdd0",
        "\udbff\udfff",
        "\uffff\ufeff",
        "007",
        "'; DROP TABLE x; --",
        "%_\\\r\n");
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("edgeCaseTexts")
  void storeText_edgeCases_roundTrips(String text) {
    HistoryItem item =
        new HistoryItem(
            1,
            NOW,
            new Entry.Assistant(
                text, text, List.of(new ToolCall(text, text, text)), List.of(), text));
    write(tables -> {
      tables.history().append(text, item);
      tables.keyValues().put(text, text, text);
    });
    assertThat(readList(tables -> tables.history().listFrom(text, 1))).containsExactly(item);
    Map<String, String> parameters =
        store.read(tables -> tables.keyValues().listWithPrefix(text, ""));
    assertThat(parameters).isEqualTo(Map.of(text, text));
  }

  @Test
  void appendHistory_allEntryTypes_roundTrips() {
    List<Entry> entries =
        List.of(
            new Entry.User("1", "Ada", "context", "text", List.of(FILE)),
            new Entry.Assistant(
                "1", "remark", List.of(new ToolCall("c", "tool", "{\"a\":1}")), List.of(FILE)),
            new Entry.ToolResult("c", "tool", "result", true),
            new Entry.Unfinished("1", "half"),
            new Entry.Compaction("summary"),
            new Entry.Reset());
    List<HistoryItem> items =
        IntStream.range(0, entries.size())
            .mapToObj(i -> new HistoryItem(i + 1, NOW, entries.get(i)))
            .toList();
    write(tables -> items.forEach(item -> tables.history().append("s", item)));

    assertThat(readList(tables -> tables.history().listFrom("s", 1))).isEqualTo(items);
    assertThat(readList(tables -> tables.history().listFrom("s", 6)))
        .containsExactly(items.getLast());
    assertThat(readList(tables -> tables.history().listBefore("s", 5, 2)))
        .isEqualTo(items.subList(2, 4));
    assertThat(readList(tables -> tables.history().listFrom("other", 1))).isEmpty();
  }

  @Test
  void updateSession_staleEpoch_rollsBack() {
    SessionRow changed =
        new SessionRow(
            "s",
            "new",
            NOW,
            2,
            7,
            6,
            new QueueOverride(Mode.INTERRUPT, Duration.ZERO, 5, DropPolicy.NEW),
            "",
            null,
            "",
            TokenUsage.NONE);
    write(tables -> tables.sessions().insert(createSession("s", NOW)));

    assertThatThrownBy(() ->
            write(tables -> {
              tables.keyValues().put("s", "k", "v");
              tables.sessions().update(changed, 0);
            }))
        .hasMessage("session s was changed or removed by another writer (expected epoch 0)");
    assertThat(readOptional(tables -> tables.keyValues().get("s", "k"))).isEmpty();
    assertThat(readOptional(tables -> tables.sessions().find("s")))
        .contains(createSession("s", NOW));
    write(tables -> tables.sessions().update(changed, 1));
    assertThat(readOptional(tables -> tables.sessions().find("s"))).contains(changed);
  }

  @Test
  void listSessions_pagesByTimeAndKey() {
    write(tables -> {
      Stream.of("a_1", "a_2", "A_3", "ab4")
          .forEach(key -> tables.sessions().insert(createSession(key, NOW)));
      tables.sessions().insert(createSession("a_0", NOW.plusMillis(1)));
    });
    assertThat(readList(tables -> tables.sessions().list("a_", null, 2)))
        .extracting(SessionRow::key)
        .containsExactly("a_0", "a_2");
    assertThat(
            readList(
                tables -> tables.sessions().list("a_", new Conversations.Cursor(NOW, "a_2"), 2)))
        .extracting(SessionRow::key)
        .containsExactly("a_1");
    assertThat(readList(tables -> tables.sessions().list("", null, 9))).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 200_000})
  void getFile_otherSession_returnsEmpty(int size) {
    FileData file = new FileData("name", "type", new byte[size]);
    write(tables -> tables.files().put("s", "f", file, NOW));
    assertThat(readOptional(tables -> tables.files().get("s", "f")))
        .get()
        .usingRecursiveComparison()
        .isEqualTo(file);
    assertThat(readOptional(tables -> tables.files().get("other", "f"))).isEmpty();
  }

  @Test
  void sumQuotaBytes_severalSenders_countsOnlyThatSender() {
    FileData file = new FileData("name", "type", new byte[1]);
    write(tables -> {
      tables.files().putAttachment("s", "1", file, NOW, "chat:ann", 10);
      tables.files().putAttachment("t", "1", file, NOW, "chat:ann", 20);
      tables.files().putAttachment("s", "2", file, NOW, "chat:bob", 40);
    });
    assertThat(readOptional(tables -> Optional.of(tables.files().sumQuotaBytes("chat:ann"))))
        .contains(30L);
    assertThat(readOptional(tables -> Optional.of(tables.files().sumQuotaBytes("chat:eve"))))
        .contains(0L);
  }

  @Test
  void deleteFile_releasesQuota() {
    write(tables -> {
      tables
          .files()
          .putAttachment("s", "1", new FileData("name", "type", new byte[1]), NOW, "chat:ann", 10);
      tables.files().delete("s", "1");
      assertThat(tables.files().get("s", "1")).isEmpty();
      assertThat(tables.files().sumQuotaBytes("chat:ann")).isZero();
    });
  }

  @Test
  void appendEvent_identicalAttachmentNotices_keepsBoth() {
    var notice = new MessageEvent.AttachmentNotice(NOW, "Could not read `a`.");
    write(tables -> {
      tables.messageEvents().append(1, notice);
      tables.messageEvents().append(1, notice);
      assertThat(tables.messageEvents().list(1)).containsExactly(notice, notice);
    });
  }

  @Test
  void listUsageSums_anyPeriod_countsEachDayOnce() {
    LocalDate firstDay = LocalDate.of(2026, 11, 29);
    write(tables -> {
      firstDay
          .datesUntil(LocalDate.of(2027, 3, 3))
          .forEach(day ->
              tables
                  .usage()
                  .add(new UsageKey(day, "t:1", "t", "5", "main", "a/b"), new TokenUsage(1, 2)));
      List<LocalDate> bounds =
          Stream.of(
                  "2026-11-30",
                  "2026-12-01",
                  "2026-12-02",
                  "2026-12-31",
                  "2027-01-01",
                  "2027-02-27",
                  "2027-02-28",
                  "2027-03-01")
              .map(LocalDate::parse)
              .toList();
      for (LocalDate since : bounds) {
        for (LocalDate until : bounds.subList(bounds.indexOf(since), bounds.size())) {
          long dayCount = until.toEpochDay() - since.toEpochDay() + 1;
          for (UsageQuery query :
              List.of(
                  new UsageQuery(since, until, List.of(UsageQuery.Dimension.AGENT), null, null),
                  new UsageQuery(since, until, List.of(UsageQuery.Dimension.CHAT), null, null),
                  new UsageQuery(since, until, List.of(), "t:1", "t:5"))) {
            assertThat(tables.usage().listSums(query))
                .as("%s", query)
                .extracting(UsageTable.Sum::tokens)
                .containsExactly(new TokenUsage(dayCount, 2 * dayCount));
          }
        }
      }
    });
  }

  @Test
  void deleteRemainingRows_repeated_removesSenderFromUsageRollupsOnce() {
    LocalDate day = LocalDate.of(2027, 1, 1);
    var retainedTokens = new TokenUsage(1, 2, 3, 4, 5);
    write(tables -> {
      tables.usage().add(new UsageKey(day, "t:1", "t", "5", "main", "a/b"), retainedTokens);
      for (String model : List.of("a/b", "a/c")) {
        tables
            .usage()
            .add(new UsageKey(day, "t:2", "t", "5", "main", model), new TokenUsage(9, 8, 7, 6, 5));
      }
      tables.senderData("t:2").deleteRemainingRows();
      tables.senderData("t:2").deleteRemainingRows();

      for (UsageQuery.Dimension dimension : UsageQuery.Dimension.values()) {
        assertThat(
                tables
                    .usage()
                    .listSums(
                        new UsageQuery(day, day.plusDays(40), List.of(dimension), null, null)))
            .as("%s", dimension)
            .extracting(UsageTable.Sum::tokens)
            .containsExactly(retainedTokens);
      }
    });
  }

  @Test
  void listChannelScopes_severalChannels_returnsThoseOfSenderChannel() {
    write(tables -> {
      for (String scope : List.of("channel/irc/a", "channel/irc/b", "channel/ircd/a", "alerts")) {
        tables.keyValues().put(scope, "first", "value");
        tables.keyValues().put(scope, "second", "value");
      }

      assertThat(tables.senderData("irc:ada").listChannelScopes())
          .containsExactlyInAnyOrder("channel/irc/a", "channel/irc/b");
    });
  }

  @Test
  void addUsage_sumsByDay() {
    LocalDate day = LocalDate.of(2027, 1, 2);
    write(tables -> {
      var key = new UsageKey(day, "p", "telegram", "-5", "main", "a/b");
      tables.usage().add(key, new TokenUsage(1, 2, 3, 4, 5));
      tables.usage().add(key, new TokenUsage(5, 10, 15, 20, 25));
      tables
          .usage()
          .add(
              new UsageKey(day, "p", "slack", "D1", "main", "a/b"),
              new TokenUsage(5, 10, 15, 20, 25));
      assertThat(
              tables
                  .usage()
                  .listSums(
                      new UsageQuery(
                          day, day, List.of(UsageQuery.Dimension.values()), "p", "telegram:-5")))
          .containsExactly(
              new UsageTable.Sum(
                  List.of("p", "telegram:-5", "telegram", "main", "a/b", day.toString()),
                  "a/b",
                  new TokenUsage(6, 12, 18, 24, 30)));
      assertThat(tables.usage().listSums(new UsageQuery(day, day, List.of(), null, null)))
          .containsExactly(
              new UsageTable.Sum(List.of(), "a/b", new TokenUsage(11, 22, 33, 44, 55)));
      assertThat(
              tables
                  .usage()
                  .listSums(
                      new UsageQuery(day.plusDays(1), day.plusDays(9), List.of(), null, null)))
          .isEmpty();
      assertThat(tables.usage().getUsage("p", day)).isEqualTo(new TokenUsage(11, 22, 33, 44, 55));
      assertThat(tables.usage().getUsage("p", day.plusDays(1))).isEqualTo(TokenUsage.NONE);
    });
  }

  @Test
  void pairing_requestsAndSenders_roundTrip() {
    var late =
        new PairingTable.Request(
            "A",
            NOW.plusSeconds(1),
            new AdmittedMessage("s", createSource("1"), MessageContent.of("hi")));
    var early = new PairingTable.Request("B", NOW, late.firstMessage());
    var renamed = new PairingTable.PairedSender(BOT, "telegram:7", "Ada L", NOW);
    write(tables -> {
      PairingTable pairing = tables.pairing();
      pairing.addRequest(late);
      pairing.addRequest(early);
      assertThat(pairing.listRequests()).containsExactly(early, late);
      pairing.removeRequest("B");
      assertThat(pairing.listRequests()).containsExactly(late);

      pairing.addPaired(new PairingTable.PairedSender(BOT, "telegram:7", "Ada", NOW));
      pairing.addPaired(renamed);
      assertThat(pairing.listPaired()).containsExactly(renamed);
      assertThat(pairing.isPaired(BOT, "telegram:7")).isTrue();
      assertThat(pairing.isPaired(new AccountId("telegram", "other"), "telegram:7")).isFalse();
      pairing.removePaired(BOT, "telegram:7");
      assertThat(pairing.isPaired(BOT, "telegram:7")).isFalse();
    });
  }

  @Test
  void addRejection_overLimit_evictsOldest() {
    IntFunction<RejectionLog.Rejection> rejection =
        i -> new RejectionLog.Rejection(NOW, createSource("m" + i), "reason", "fix");
    write(tables ->
        IntStream.rangeClosed(0, RejectionLog.MAX_ENTRIES)
            .mapToObj(rejection)
            .forEach(tables.rejections()::add));
    assertThat(readList(tables -> tables.rejections().listLatest(Integer.MAX_VALUE)))
        .hasSize(RejectionLog.MAX_ENTRIES)
        .startsWith(rejection.apply(RejectionLog.MAX_ENTRIES))
        .endsWith(rejection.apply(1));
  }

  @Test
  void listWithPrefix_filtersByScopeAndPrefix() {
    write(tables -> {
      Stream.of("k/b", "k/😀", "k/a", "k0", "K/c", "k/gone")
          .forEach(key -> tables.keyValues().put("s", key, "old"));
      tables.keyValues().put("other", "k/z", "old");
      tables.keyValues().put("s", "k/a", "new");
      tables.keyValues().remove("s", "k/gone");
      assertThat(tables.keyValues().listWithPrefix("s", "k/").keySet())
          .containsExactly("k/a", "k/b", "k/😀");
      assertThat(tables.keyValues().listWithPrefix("other", "")).containsOnlyKeys("k/z");
      assertThat(tables.keyValues().get("s", "k/a")).contains("new");
      assertThat(tables.keyValues().get("s", "k/z")).isEmpty();
    });
  }

  @Test
  void replaceOutboxRow_keepsQueuePosition() {
    OutboxRow row = createChunk(1, "c", "later");
    long source = insert(row.with(new Payload.Unrendered("*x*"), row.status()));
    insert(row.with(new Payload.File("f", "name"), row.status()));
    assertThat(readOptional(tables -> tables.outbox().findFirstUnsent(BOT, "c")))
        .map(OutboxRow::payload)
        .contains(new Payload.Unrendered("*x*"));

    OutboxRow one = createChunk(1, "c", "one");
    OutboxRow two = createChunk(1, "c", "two");
    write(tables -> tables.outbox().replace(source, List.of(one, two)));

    assertThat(readOptional(tables -> tables.outbox().findFirstUnsent(BOT, "c")))
        .get()
        .usingRecursiveComparison()
        .ignoringFields("number")
        .isEqualTo(one);
    assertThat(readList(tables -> tables.outbox().listForMessage(1)))
        .extracting(OutboxRow::payload)
        .containsExactly(one.payload(), two.payload(), new Payload.File("f", "name"));
  }

  @Test
  void listOpen_excludesSentAndDiscardedRows() {
    long sent =
        updateStatus(
            insert(createChunk(1, "a", "")), status -> status.withAttempt().markSent("p1", NOW));
    long undeliverable =
        updateStatus(
            insert(createChunk(1, "a", "")), status -> status.markUndeliverable("blocked", NOW));
    updateStatus(insert(createChunk(1, "a", "")), status -> status.markDiscarded("discarded", NOW));
    long uncertain =
        updateStatus(
            insert(createChunk(1, "b", "")), status -> status.markUncertain("timeout", NOW));
    long pending = insert(createChunk(1, "a", ""));

    write(tables -> {
      OutboxTable outbox = tables.outbox();
      assertThat(outbox.listOpen(0, 9))
          .extracting(OutboxRow::number)
          .containsExactly(undeliverable, uncertain, pending);
      assertThat(outbox.listOpen(undeliverable, 1))
          .extracting(OutboxRow::number)
          .containsExactly(uncertain);
      assertThat(outbox.countOpen())
          .isEqualTo(Map.of(State.PENDING, 1L, State.UNCERTAIN, 1L, State.UNDELIVERABLE, 1L));
      assertThat(outbox.findSent(BOT, "p1")).map(OutboxRow::number).contains(sent);
      outbox.moveUnsent(BOT, "a", "z");
      assertThat(outbox.listChatsWithUnsent())
          .extracting(OutboxTable.ChatKey::chat)
          .containsExactly("b", "z");
      assertThat(outbox.find(sent)).map(row -> row.address().chat()).contains("a");
    });
  }

  @Test
  void queryUnsentRows_mixedStates_excludesFinishedRows() {
    long sent =
        updateStatus(
            insert(createChunk(1, "a", "")),
            status -> status.markDelayed("502", NOW).markSent("p", NOW));
    long delayed =
        updateStatus(insert(createChunk(1, "a", "")), status -> status.markDelayed("502", NOW));
    long pending = insert(createChunk(1, "a", ""));
    write(tables -> {
      OutboxTable outbox = tables.outbox();
      assertThat(outbox.listUnsentInSession("s"))
          .extracting(OutboxRow::number)
          .containsExactly(delayed, pending);
      assertThat(outbox.listUnsentInSession("other")).isEmpty();
      assertThat(outbox.listDelayed()).extracting(OutboxRow::number).containsExactly(delayed);
      assertThat(outbox.countUnsent(BOT)).isEqualTo(2);
      assertThat(Stream.of(sent, delayed).map(outbox::lockIfUnsent)).containsExactly(false, true);
    });
  }

  @Test
  void insertOutboxRow_overLimit_evictsFinishedUnrecordedRows() {
    long sent = updateStatus(insert(createChunk(0, "a", "")), status -> status.markSent("p", NOW));
    long unsent = insert(createChunk(0, "a", ""));
    long recorded =
        updateStatus(insert(createChunk(1, "a", "")), status -> status.markSent("p", NOW));
    write(tables -> {
      IntStream.range(0, OutboxTable.MAX_UNRECORDED_ROWS)
          .forEach(_ -> tables.outbox().insert(createChunk(1, "a", "")));
      tables.outbox().insert(createChunk(0, "a", ""));
      assertThat(Stream.of(sent, unsent, recorded).map(n -> tables.outbox().find(n).isPresent()))
          .containsExactly(false, true, true);
    });
  }

  private long updateStatus(long number, UnaryOperator<OutboxRow.Status> change) {
    write(tables -> {
      OutboxRow row = tables.outbox().find(number).orElseThrow();
      OutboxRow changed = row.with(change.apply(row.status()));
      tables.outbox().update(changed);
      assertThat(tables.outbox().find(number)).contains(changed);
    });
    return number;
  }

  @Test
  void putPreview_withoutPlatformId_isUpdatable() {
    var row = new PreviewTable.Row("k", BOT, Address.of("c"), null);
    write(tables -> {
      tables.previews().put(row);
      assertThat(tables.previews().listAll()).containsExactly(row);
      tables.previews().put(row.withPlatformId("5"));
      assertThat(tables.previews().listAll()).containsExactly(row.withPlatformId("5"));
      tables.previews().remove("k");
      assertThat(tables.previews().listAll()).isEmpty();
    });
  }

  @Test
  void rollback_discardsWrites() {
    Store.WriteTransaction transaction = store.begin();
    transaction.tables().keyValues().put("s", "k", "v");
    assertThat(transaction.tables().keyValues().get("s", "k")).contains("v");
    assertThat(readOptional(tables -> tables.keyValues().get("s", "k"))).isEmpty();
    transaction.rollback();
    write(tables -> assertThat(tables.keyValues().get("s", "k")).isEmpty());
  }

  @Test
  void commit_afterFailedStatement_fails() {
    Store.WriteTransaction transaction = store.begin();
    transaction.tables().messages().insert(createMessage("s", "1"));
    assertThatThrownBy(
            () -> {
              transaction.tables().messages().insert(createMessage("s", "1"));
              transaction.tables().messages().listUnfinished("s");
            })
        .isInstanceOf(StoreException.class);
    assertThatThrownBy(transaction::commit).isInstanceOf(StoreException.class);
    transaction.rollback();
    assertThat(readList(tables -> tables.messages().listLatestInSession("s", 9))).isEmpty();
  }

  @Test
  void commit_repeatedWritesOfOneRow_storesTheirCombinedEffect() {
    SessionRow session = Samples.createSession("s", NOW);
    String text = "\"quoted\" \\ \0 \uFDD0 :name {batch} \uD800";
    write(tables -> {
      tables.sessions().insert(session);
      tables.sessions().update(session.withNextEpoch(), session.epoch());
      tables.sessions().update(session.withNextEpoch().withTitle(text), session.epoch() + 1);
      tables.keyValues().put("s", "replaced", "first");
      tables.keyValues().put("s", "removed", "first");
      tables.keyValues().remove("s", "removed");
      tables.keyValues().put("s", "replaced", "second");
      tables.keyValues().put("s", "replaced", text);
    });

    assertThat(readOptional(tables -> tables.sessions().find("s")))
        .contains(session.withNextEpoch().withTitle(text));
    write(tables ->
        assertThat(tables.keyValues().listWithPrefix("s", "")).isEqualTo(Map.of("replaced", text)));
  }

  @Test
  void commit_oneOfSeveralSessionsHasAnotherEpoch_failsAndNamesIt() {
    List<SessionRow> sessions =
        List.of(
            Samples.createSession("a", NOW),
            Samples.createSession("b", NOW),
            Samples.createSession("c", NOW));
    write(tables -> sessions.forEach(tables.sessions()::insert));

    assertThatThrownBy(() ->
            write(tables ->
                sessions.forEach(row ->
                    tables
                        .sessions()
                        .update(
                            row.withTitle("changed"),
                            row.epoch() + (row.key().equals("b") ? 1 : 0)))))
        .hasMessageContaining("session b was changed");

    assertThat(readOptional(tables -> tables.sessions().find("a"))).contains(sessions.getFirst());
  }

  @Test
  void read_concurrentWrite_seesOneSnapshot() {
    write(tables -> tables.keyValues().put("s", "k", "old"));
    Optional<String> secondRead =
        readOptional(tables -> {
          tables.keyValues().get("s", "k");
          write(writer -> writer.keyValues().put("s", "k", "new"));
          return tables.keyValues().get("s", "k");
        });
    assertThat(secondRead).contains("old");
    assertThat(readOptional(tables -> tables.keyValues().get("s", "k"))).contains("new");
  }

  @Test
  void read_interruptedThread_preservesInterruptStatus() throws Exception {
    write(tables -> tables.keyValues().put("s", "k", "v"));
    Callable<Boolean> reader =
        () -> {
          Thread.currentThread().interrupt();
          return readOptional(tables -> tables.keyValues().get("s", "k")).isPresent()
              && Thread.interrupted();
        };
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(threads.invokeAll(Collections.nCopies(200, reader))).allMatch(Future::resultNow);
    }
  }

  @Test
  void findMessages_wildcardCharacters_matchLiterally() {
    write(tables -> {
      tables
          .messages()
          .insert(Samples.createMessage("s", "1").with(MessageContent.of("Ünal is 100% sure!")));
      tables
          .messages()
          .insert(Samples.createMessage("s", "2").with(MessageContent.of("1000 of them")));
      tables.rejections().add(new RejectionLog.Rejection(NOW, createSource("3"), "reason", "fix"));
    });
    BiFunction<SearchQueries.Field, String, List<String>> searchIds =
        (field, value) ->
            store.read(tables -> tables.search().findMessages(field, value, 9)).stream()
                .map(message -> message.source().id())
                .toList();
    assertThat(searchIds.apply(SearchQueries.Field.TEXT, "Ünal IS 100% sure!"))
        .containsExactly("1");
    assertThat(searchIds.apply(SearchQueries.Field.TEXT, "100%")).containsExactly("1");
    assertThat(searchIds.apply(SearchQueries.Field.TEXT, "1_0")).isEmpty();
    assertThat(searchIds.apply(SearchQueries.Field.PLATFORM_ID, "2")).containsExactly("2");
    assertThat(searchIds.apply(SearchQueries.Field.CHAT, "chat")).containsExactly("2", "1");
    assertThat(searchIds.apply(SearchQueries.Field.ANY, "")).containsExactly("2", "1");
    write(tables -> {
      assertThat(tables.search().findRejected(SearchQueries.Field.SENDER_NAME, "ADA", 9))
          .hasSize(1);
      assertThat(tables.search().listAccounts())
          .isEqualTo(tables.search().listAccountsWithRejections())
          .hasSize(1);
      assertThat(tables.search().listUnfinishedFromSender("telegram:7")).hasSize(2);
      assertThat(tables.search().countUnfinished()).isEqualTo(2);
    });
  }

  private void storeConversation(String key, String... texts) {
    write(tables -> {
      tables.sessions().insert(Samples.createSession(key, NOW).withTitle(texts[0]));
      for (int i = 0; i < texts.length; i++) {
        tables
            .messages()
            .insert(Samples.createMessage(key, key + i).with(MessageContent.of(texts[i])));
        tables
            .history()
            .append(
                key,
                new HistoryItem(
                    i + 1, NOW, new Entry.User("m" + i, "Ada", "", texts[i], List.of())));
      }
    });
  }

  private void indexPendingRows() {
    while (store.read(tables -> tables.textIndex().hasPending())) {
      write(tables -> tables.textIndex().indexPending());
    }
  }

  private List<String> searchExcerpts(String query, String keyPrefix) {
    return store
        .read(tables -> tables.textIndex().searchSessions(query, keyPrefix, Long.MAX_VALUE, 9))
        .matches()
        .stream()
        .map(TextIndex.Match::excerpt)
        .toList();
  }

  private List<String> searchMessageTexts(String query) {
    return store
        .read(tables -> tables.search().findMessages(SearchQueries.Field.TEXT, query, 9))
        .stream()
        .map(message -> message.content().text())
        .toList();
  }

  @Test
  void search_wordsPrefixesAndQuerySyntax_matchAsPlainWords() {
    storeConversation("s", "invoice for Acme", "Über invoices", "請求書を送って", "NEAR and not OR");
    Map<String, List<String>> expectedByQuery =
        Map.of(
            "acme INVOICE", List.of("invoice for Acme"),
            "invoice", List.of("invoice for Acme"),
            "invoi", List.of("Über invoices", "invoice for Acme"),
            "über", List.of("Über invoices"),
            "請求書", List.of("請求書を送って"),
            "\"acme' -(invoice:* & !\\ \0\ud800", List.of("invoice for Acme"),
            "NOT OR NEAR(", List.of("NEAR and not OR"),
            "*\"'", List.of());
    expectedByQuery.forEach((query, expected) ->
        assertThat(searchMessageTexts(query)).as("pending " + query).isEqualTo(expected));
    indexPendingRows();
    expectedByQuery.forEach((query, expected) -> {
      assertThat(searchMessageTexts(query)).as(query).isEqualTo(expected);
      assertThat(searchExcerpts(query, "")).as(query).isEqualTo(expected);
    });
    write(tables -> {
      assertThat(tables.search().findMessages(SearchQueries.Field.SENDER_NAME, "ÁDA", 9))
          .hasSize(4);
      assertThat(tables.search().findMessages(SearchQueries.Field.PLATFORM_ID, "s2", 9)).hasSize(1);
    });
  }

  @Test
  void searchSessions_keyPrefixAndPaging_returnsEachOwnMatchOnce() {
    storeConversation(
        "agent:main:guest-1:a",
        IntStream.range(0, 25).mapToObj(i -> "report " + i).toArray(String[]::new));
    storeConversation("agent:main:guest-12:a", "report of another guest");
    indexPendingRows();
    List<Long> positions = new ArrayList<>();
    for (Long next = Long.MAX_VALUE; next != null; ) {
      long before = next;
      TextIndex.Page page =
          store.read(tables ->
              tables.textIndex().searchSessions("report", "agent:main:guest-1:", before, 10));
      page.matches().forEach(match -> positions.add(match.position()));
      next = page.nextBefore();
    }
    assertThat(positions).isEqualTo(LongStream.rangeClosed(1, 25).boxed().toList().reversed());
    assertThat(searchExcerpts("another", "agent:main:guest-1:")).isEmpty();
  }

  @Test
  void search_afterEditRenameAndDeletion_followsRows() {
    storeConversation("s", "first", "draft");
    indexPendingRows();
    write(tables -> {
      tables.history().updateUserText("s", 2, "final");
      tables.messages().updateContent(2, MessageContent.of("final"));
      SessionRow row = tables.sessions().find("s").orElseThrow();
      tables.sessions().update(row.withTitle("Budget"), row.epoch());
    });
    assertThat(searchExcerpts("draft", "")).isEmpty();
    assertThat(searchMessageTexts("draft")).isEmpty();
    indexPendingRows();
    assertThat(searchExcerpts("final", "")).containsExactly("final");
    assertThat(searchMessageTexts("final")).containsExactly("final");
    assertThat(searchExcerpts("budget", "")).containsExactly("Budget");
  }

  @Test
  void indexPending_hugeTextOfDistinctTerms_indexesItsBeginning() {
    String text =
        new Random(1)
            .ints(300_000, 0x4E00, 0x9FA0)
            .mapToObj(Character::toString)
            .collect(joining());
    storeConversation("s", "start", "x".repeat(5000) + " " + text);
    indexPendingRows();
    assertThat(searchExcerpts(text.substring(50_000, 50_004), "")).hasSize(1);
  }

  @Test
  void deleteSession_keepsMessageKeysUntilRetentionExpires() {
    write(tables -> {
      tables.sessions().insert(Samples.createSession("s", NOW));
      tables.history().append("s", new HistoryItem(1, NOW, new Entry.Reset()));
      long first = tables.messages().insert(Samples.createMessage("s", "1"));
      tables.messages().insert(Samples.createMessage("other", "2"));
      assertThat(tables.retention().deleteSession("s", NOW, 9))
          .isEqualTo(RetentionQueries.Result.IN_USE);

      tables
          .messages()
          .updateState(
              tables.messages().find(first).orElseThrow().with(Samples.createAnsweredState()));
      assertThat(tables.retention().deleteSession("s", NOW, 9))
          .isEqualTo(RetentionQueries.Result.DONE);
      assertThat(tables.history().listFrom("s", 1)).isEmpty();
      assertThat(tables.messages().find(first).orElseThrow().content())
          .isEqualTo(MessageContent.of(""));

      tables.retention().deleteMessages(NOW.plusSeconds(9), Set.of(first), 0, 9);
      assertThat(tables.messages().find(first)).isPresent();
      tables.messageEvents().append(first, new MessageEvent.Wait(NOW, WaitCause.LANE, "main"));
      tables.retention().deleteMessages(NOW.plusSeconds(9), Set.of(), 0, 9);
      assertThat(tables.messages().find(first)).isEmpty();
      assertThat(tables.messageEvents().list(first)).isEmpty();
    });
  }

  @Test
  void appendEvent_repeatedAndExcessWaits_keepsLatestAndRetries() {
    var retry =
        new MessageEvent.Retry(NOW, "an operator", null, NOW.minusSeconds(1), "reason", "detail");
    List<MessageEvent> waits =
        IntStream.range(0, 40)
            .<MessageEvent>mapToObj(
                i -> new MessageEvent.Wait(NOW, WaitCause.PROVIDER, "error " + i))
            .toList();
    write(tables -> {
      tables.messageEvents().append(1, retry);
      tables.messageEvents().append(2, waits.getFirst());
      for (MessageEvent wait : waits) {
        tables.messageEvents().append(1, wait);
        tables.messageEvents().append(1, wait);
      }
      assertThat(tables.messageEvents().list(1))
          .containsExactlyElementsOf(
              Stream.concat(
                      Stream.of(retry),
                      waits.stream().skip(40 - MessageEventTable.MAX_EVENTS_PER_KIND))
                  .toList());
      assertThat(tables.messageEvents().list(2)).containsExactly(waits.getFirst());
    });
  }

  @Test
  void listFailedSince_groupsAndCursor_returnsOneNumberPerGroup() {
    write(tables -> {
      List<Long> numbers =
          IntStream.range(0, 4)
              .mapToObj(i -> tables.messages().insert(Samples.createMessage("s", "m" + i)))
              .toList();
      for (int i = 0; i < 4; i++) {
        tables
            .messages()
            .updateState(
                tables
                    .messages()
                    .find(numbers.get(i))
                    .orElseThrow()
                    .with(
                        ProcessingState.initial(Phase.QUEUED)
                            .withGroupNumber(i == 2 ? numbers.get(1) : 0)
                            .withOutcome(
                                OutcomeRecord.ofFailure("reason", ""),
                                i == 0 ? NOW.minusSeconds(1) : NOW,
                                0)));
      }
      assertThat(tables.search().listFailedSince(NOW, 0, 9))
          .containsExactly(numbers.get(1), numbers.get(3));
      assertThat(tables.search().listFailedSince(NOW, numbers.get(1), 9))
          .containsExactly(numbers.get(3));
      assertThat(
              tables
                  .search()
                  .listFailedFragments(tables.messages().find(numbers.get(2)).orElseThrow()))
          .extracting(StoredMessage::number)
          .containsExactly(numbers.get(1), numbers.get(2));
    });
  }

  @Test
  void begin_closedStore_throws() {
    store.close();
    assertThatThrownBy(store::begin)
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("closed");
    assertThatThrownBy(store::begin)
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("closed");
    assertThatThrownBy(() -> readOptional(tables -> tables.keyValues().get("s", "k")))
        .hasMessageContaining("closed");
  }

  @Test
  void repairSession_corruptMessage_resetsOnlyThatRow() {
    long corrupt = insert(Samples.createMessage("s", "1"));
    long intact = insert(Samples.createMessage("s", "2"));
    write(tables ->
        ((SqlTables) tables)
            .connection()
            .write(
                "UPDATE messages SET mode = 'x' WHERE id = :id", SqlParameters.of("id", corrupt)));
    assertThatThrownBy(() -> readList(tables -> tables.messages().listUnfinished("s")))
        .isInstanceOf(CorruptRowException.class);

    write(tables -> tables.repairSession("s"));

    List<StoredMessage> unfinished = readList(tables -> tables.messages().listUnfinished("s"));
    assertThat(unfinished.getFirst().content().text()).isEqualTo("hello");
    assertThat(unfinished.getLast()).isEqualTo(Samples.createMessage("s", "2").withNumber(intact));
  }

  private static final TaskOwner OWNER = new TaskOwner("s", Samples.createSource("1"));

  private static Job createJob(String text) {
    return new Job(
        "name",
        new Schedule(Schedule.Kind.EVERY, "1h", "UTC", NOW),
        Job.Mode.SESSION,
        text,
        OWNER,
        "main",
        true);
  }

  @Test
  void jobs_areOrderedByFireTimeAndIdsAreNotReused() {
    write(tables -> {
      JobTable jobs = tables.jobs();
      StoredJob late = jobs.insert(createJob("late"), NOW.plusSeconds(1));
      StoredJob early = jobs.insert(createJob("early"), NOW);
      assertThat(jobs.listBySender("telegram:7")).containsExactly(late, early);
      assertThat(jobs.listNextIds(9)).containsExactly(early.id(), late.id());
      StoredJob paused = late.withNextFireAt(null).withLastTaskId(4);
      jobs.update(paused);
      jobs.delete(early.id());
      assertThat(jobs.listAll()).containsExactly(paused);
      assertThat(jobs.listNextIds(9)).isEmpty();
      assertThat(jobs.insert(createJob("new"), NOW).id()).isEqualTo(3);
    });
  }

  @Test
  void listJobs_corruptRow_quarantinesIt() {
    write(tables -> {
      JobTable jobs = tables.jobs();
      jobs.insert(createJob("corrupt text"), NOW);
      StoredJob intact = jobs.insert(createJob("intact"), NOW);
      ((SqlTables) tables)
          .connection()
          .write("UPDATE cron_jobs SET role = '?' WHERE id = 1", SqlParameters.of());
      assertThat(jobs.listAll()).containsExactly(intact);
      assertThat(jobs.listQuarantined().get(1L)).contains("corrupt text");
      jobs.delete(1);
      assertThat(jobs.listQuarantined()).isEmpty();
    });
  }

  @Test
  void markEnded_overLimit_deletesEarliestEnded() {
    var spec = new TaskSpec(TaskSpec.Kind.SESSION_CALL, "label", OWNER, "child", 5, 2);
    var result = new StoredTask.Result(Outcome.FAILED, "reason");
    write(tables -> {
      TaskTable tasks = tables.tasks();
      StoredTask first = tasks.insert(spec, "m", NOW);
      for (int i = 0; i < TaskTable.MAX_ENDED_TASKS; i++) {
        tasks.markEnded(tasks.insert(spec, "m", NOW).id(), result);
      }
      assertThat(tasks.listUnfinishedByOwner("s")).containsExactly(first);
      tasks.markEnded(first.id(), result);
      assertThat(tasks.listUnfinished(9)).isEmpty();
      assertThat(tasks.listEnded())
          .hasSize(TaskTable.MAX_ENDED_TASKS)
          .startsWith(new StoredTask(1, spec, "m", NOW, result))
          .endsWith(new StoredTask(3, spec, "m", NOW, result));
    });
  }

  @Test
  void findWait_afterEpochChange_returnsEmpty() {
    var wait = new TaskTable.Wait("s", 2, "child");
    SessionRow session = Samples.createSession("s", NOW);
    write(tables -> {
      tables.sessions().insert(session);
      tables.tasks().putWait(wait);
      tables.tasks().deleteWait(new TaskTable.Wait("s", 1, "child"));
      assertThat(tables.tasks().findWait("s")).contains(wait);
      tables.sessions().update(session.withNextEpoch(), session.epoch());
      assertThat(tables.tasks().findWait("s")).isEmpty();
    });
  }

  @Test
  void pendingHistory_entryWithFiles_roundTrips() {
    write(tables -> {
      PendingHistoryTable table = tables.pendingHistory();
      var entry =
          new PendingHistoryTable.PendingEntry(table.allocateId(), "s", "text", List.of("a", "b"));
      table.insert(entry);
      assertThat(table.listSessions(9)).containsExactly("s");
      assertThat(table.listBySession("s")).containsExactly(entry);
      table.delete(entry.id());
      assertThat(table.listSessions(9)).isEmpty();
    });
  }

  @Test
  void deleteExpired_retryAfterDeadlines_keepsActiveOnes() {
    var chat = new OutboxTable.ChatKey(BOT, "c");
    var active =
        new RetryAfterTable.Deadline(chat, true, Duration.ofSeconds(5), NOW.plusSeconds(1));
    write(tables -> {
      tables
          .retryAfters()
          .put(new RetryAfterTable.Deadline(chat, false, Duration.ofSeconds(5), NOW));
      tables.retryAfters().put(active);
      assertThat(tables.retryAfters().listActive(NOW)).containsExactly(active);
      tables.retryAfters().deleteExpired(NOW);
      assertThat(tables.retryAfters().listActive(Instant.EPOCH)).containsExactly(active);
    });
  }

  @Test
  void listPending_groupContextAfterTrimEditAndClear_returnsCurrentRows() {
    write(tables -> {
      var table = tables.groupContext();
      for (String id : List.of("d", "c", "b", "a", "a")) {
        table.add("s", new GroupContextTable.Row(Samples.createSource(id), NOW, NOW, id, ""));
      }
      AccountId account = Samples.createSource("a").account();
      table.trim("s", account, 3);
      table.clear(MessageKey.of(Samples.createSource("b")));
      table.updateText(MessageKey.of(Samples.createSource("a")), "edited");
      assertThat(table.listPending("s", account))
          .map(GroupContextTable.Row::text)
          .containsExactly("c", "edited");
      table.deleteReceivedBefore(NOW.plusSeconds(1));
      assertThat(table.listPending("s", account)).isEmpty();
    });
  }
}
