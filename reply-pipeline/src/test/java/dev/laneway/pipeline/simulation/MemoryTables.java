package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.api.GroupContextTable;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.api.RetryAfterTable;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.UsageKey;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * In-memory tables with an undo log for the open transaction. Each inner class defines only the
 * methods of its table interface that the pipeline calls. {@link MemoryStore} resolves them by
 * name.
 */
final class MemoryTables {
  /** A write that the invariant checkers inspect after its commit. */
  sealed interface Write {
    record Message(@Nullable StoredMessage before, StoredMessage after) implements Write {}

    record Appended(String session, HistoryItem item) implements Write {}
  }

  final Messages messages = new Messages();
  final MessageEvents messageEvents = new MessageEvents();
  final Sessions sessions = new Sessions();
  final History history = new History();
  final Files files = new Files();
  final Usage usage = new Usage();
  final Rejections rejections = new Rejections();
  final KeyValues keyValues = new KeyValues();
  final Outbox outbox = new Outbox();
  final GroupContext groupContext = new GroupContext();
  final Previews previews = new Previews();
  final MemoryApprovals approvals = new MemoryApprovals(this);
  final MemoryButtonMenus buttonMenus = new MemoryButtonMenus(this);
  final RetryAfters retryAfters = new RetryAfters();

  private final List<Runnable> undoLog = new ArrayList<>();
  private final List<Write> writes = new ArrayList<>();

  List<Write> commit() {
    List<Write> committed = List.copyOf(writes);
    writes.clear();
    undoLog.clear();
    return committed;
  }

  void rollback() {
    undoLog.reversed().forEach(Runnable::run);
    writes.clear();
    undoLog.clear();
  }

  <K, V> void putWithUndo(Map<K, V> table, K key, @Nullable V value) {
    V old = table.get(key);
    table.compute(key, (_, _) -> value);
    undoLog.add(() -> table.compute(key, (_, _) -> old));
  }

  private static void requireUnique(boolean unique, String key) {
    if (!unique) {
      throw new IllegalStateException("duplicate key: " + key);
    }
  }

  final class MessageEvents {
    private final Map<Long, List<MessageEvent>> eventsByGroup = new HashMap<>();

    void append(long groupNumber, MessageEvent event) {
      putWithUndo(
          eventsByGroup,
          groupNumber,
          Stream.concat(list(groupNumber).stream(), Stream.of(event)).toList());
    }

    List<MessageEvent> list(long groupNumber) {
      return eventsByGroup.getOrDefault(groupNumber, List.of());
    }
  }

  final class Messages {
    final Map<Long, StoredMessage> rows = new LinkedHashMap<>();
    private final Map<List<Object>, Long> numberByKey = new HashMap<>();

    long insert(StoredMessage message) {
      if (Poison.TASK_EXCEPTION.isIn(message.content().text())) {
        throw new Poison.TaskException();
      }
      MessageSource source = message.source();
      List<Object> messageKey = List.of(source.account(), source.address().chat(), source.id());
      requireUnique(!numberByKey.containsKey(messageKey), source.id());
      long number = rows.size() + 1L;
      putWithUndo(numberByKey, messageKey, number);
      storeMessage(message.withNumber(number));
      return number;
    }

    void updateState(StoredMessage changed) {
      long number = changed.number();
      ProcessingState state = changed.state();
      storeMessage(rows.get(number).with(state));
    }

    void updateContent(long number, MessageContent content) {
      storeMessage(rows.get(number).with(content));
    }

    private void storeMessage(StoredMessage message) {
      writes.add(new Write.Message(rows.get(message.number()), message));
      putWithUndo(rows, message.number(), message);
    }

    Optional<StoredMessage> find(long number) {
      return Optional.ofNullable(rows.get(number));
    }

    Optional<StoredMessage> find(AccountId account, String chat, String id) {
      return Optional.ofNullable(numberByKey.get(List.of(account, chat, id))).map(rows::get);
    }

    List<StoredMessage> listUnfinished(String session) {
      return streamUnfinished().filter(row -> row.sessionKey().equals(session)).toList();
    }

    private Stream<StoredMessage> streamUnfinished() {
      return rows.values().stream().filter(row -> row.state().outcome() == null);
    }

    List<StoredMessage> listBefore(String session, long number, int limit) {
      return listLatest(row -> row.sessionKey().equals(session) && row.number() < number, limit);
    }

    List<StoredMessage> listLatestFromSender(String sender, int limit) {
      return listLatest(row -> row.source().senderId().equals(sender), limit);
    }

    Optional<String> findSessionOfChat(AccountId account, Address address) {
      return listLatest(
              row ->
                  row.source().account().equals(account) && row.source().address().equals(address),
              1)
          .stream()
          .findFirst()
          .map(StoredMessage::sessionKey);
    }

    private List<StoredMessage> listLatest(Predicate<StoredMessage> filter, int limit) {
      return List.copyOf(rows.values()).reversed().stream().filter(filter).limit(limit).toList();
    }

    List<String> listSessionsWithUnfinished() {
      return streamUnfinished().map(StoredMessage::sessionKey).distinct().toList();
    }
  }

  final class Sessions {
    private final Map<String, SessionRow> rows = new HashMap<>();

    Optional<SessionRow> find(String key) {
      return Optional.ofNullable(rows.get(key));
    }

    void insert(SessionRow row) {
      requireUnique(!rows.containsKey(row.key()), row.key());
      putWithUndo(rows, row.key(), row);
    }

    void update(SessionRow row, long expectedEpoch) {
      if (rows.get(row.key()).epoch() != expectedEpoch) {
        throw new StoreException("session " + row.key() + " has another epoch");
      }
      putWithUndo(rows, row.key(), row);
    }
  }

  final class History {
    private final Map<String, List<HistoryItem>> rows = new HashMap<>();

    List<HistoryItem> getItems(String session) {
      return rows.computeIfAbsent(session, _ -> new ArrayList<>());
    }

    void append(String session, HistoryItem item) {
      List<HistoryItem> items = getItems(session);
      requireUnique(item.position() == items.size() + 1L, "a position in " + session);
      items.add(item);
      undoLog.add(items::removeLast);
      writes.add(new Write.Appended(session, item));
    }

    void updateUserText(String session, long position, String text) {
      List<HistoryItem> items = getItems(session);
      int index = Math.toIntExact(position - 1);
      HistoryItem old = items.get(index);
      var user = (Entry.User) old.entry();
      items.set(
          index,
          new HistoryItem(
              position,
              old.at(),
              new Entry.User(
                  user.messageId(), user.senderName(), user.context(), text, user.files())));
      undoLog.add(() -> items.set(index, old));
    }

    List<HistoryItem> listBefore(String session, long position, int limit) {
      int end = Math.clamp(position - 1, 0, getItems(session).size());
      return List.copyOf(getItems(session).subList(Math.max(0, end - limit), end));
    }
  }

  final class Files {
    private record Charge(String senderId, long bytes) {}

    private final Map<List<String>, Charge> charges = new HashMap<>();
    private final Map<List<String>, FileData> rows = new HashMap<>();

    void put(String session, String id, FileData file, Instant at) {
      requireUnique(get(session, id).isEmpty(), "file " + id);
      putWithUndo(rows, List.of(session, id), file);
    }

    void putAttachment(
        String session, String id, FileData file, Instant at, String senderId, long quotaBytes) {
      put(session, id, file, at);
      putWithUndo(charges, List.of(session, id), new Charge(senderId, quotaBytes));
    }

    void delete(String session, String id) {
      putWithUndo(rows, List.of(session, id), null);
      putWithUndo(charges, List.of(session, id), null);
    }

    long sumQuotaBytes(String senderId) {
      return charges.values().stream()
          .filter(charge -> charge.senderId().equals(senderId))
          .mapToLong(Charge::bytes)
          .sum();
    }

    Optional<FileData> get(String session, String id) {
      return Optional.ofNullable(rows.get(List.of(session, id)));
    }
  }

  final class Usage {
    private final Map<List<Object>, TokenUsage> rows = new HashMap<>();

    void add(UsageKey key, TokenUsage usage) {
      putWithUndo(
          rows,
          List.of(key.senderId(), key.day()),
          getUsage(key.senderId(), key.day()).plus(usage));
    }

    TokenUsage getUsage(String sender, LocalDate day) {
      return rows.getOrDefault(List.of(sender, day), TokenUsage.NONE);
    }
  }

  final class Rejections {
    final Map<String, RejectionLog.Rejection> byMessageId = new HashMap<>();

    void add(RejectionLog.Rejection rejection) {
      putWithUndo(byMessageId, rejection.source().id(), rejection);
    }
  }

  final class KeyValues {
    private final Map<String, Map<String, String>> scopes = new HashMap<>();

    private Map<String, String> getScope(String scope) {
      return scopes.computeIfAbsent(scope, _ -> new TreeMap<>());
    }

    Optional<String> get(String scope, String key) {
      return Optional.ofNullable(getScope(scope).get(key));
    }

    Map<String, String> listWithPrefix(String scope, String prefix) {
      Map<String, String> found = new TreeMap<>(getScope(scope));
      found.keySet().removeIf(key -> !key.startsWith(prefix));
      return found;
    }

    void put(String scope, String key, String value) {
      putWithUndo(getScope(scope), key, value);
    }

    void remove(String scope, String key) {
      putWithUndo(getScope(scope), key, null);
    }
  }

  final class Outbox {
    private static final int ROW_NUMBER_BITS = 16;

    /** Sorted by the number of the row that each row replaced, then by its own number. */
    final NavigableMap<Long, OutboxRow> rowsInSendOrder = new TreeMap<>();

    private final Map<Long, Long> sortKeyByNumber = new HashMap<>();

    long insert(OutboxRow row) {
      return insert(sortKeyByNumber.size() + 1L, row);
    }

    private long insert(long replacedNumber, OutboxRow row) {
      long number = sortKeyByNumber.size() + 1L;
      putWithUndo(sortKeyByNumber, number, (replacedNumber << ROW_NUMBER_BITS) + number);
      update(copyRow(row, number, row.address(), row.inReplyTo()));
      return number;
    }

    void replace(long number, List<OutboxRow> rows) {
      rows.forEach(row -> insert(number, row));
      putWithUndo(rowsInSendOrder, sortKeyByNumber.get(number), null);
    }

    void update(OutboxRow row) {
      long sortKey = sortKeyByNumber.get(row.number());
      putWithUndo(
          rowsInSendOrder,
          sortKey,
          rowsInSendOrder.getOrDefault(sortKey, row).with(row.payload(), row.status()));
    }

    void moveUnsent(AccountId account, String oldChat, String newChat) {
      for (OutboxRow row : List.copyOf(rowsInSendOrder.values())) {
        if (isUnsentIn(row, account, oldChat)) {
          Address moved = new Address(newChat, row.address().thread());
          putWithUndo(
              rowsInSendOrder,
              sortKeyByNumber.get(row.number()),
              copyRow(row, row.number(), moved, null));
        }
      }
    }

    Optional<OutboxRow> find(long number) {
      return Optional.ofNullable(sortKeyByNumber.get(number)).map(rowsInSendOrder::get);
    }

    Optional<OutboxRow> findFirstUnsent(AccountId account, String chat) {
      for (OutboxRow row : rowsInSendOrder.values()) {
        if (isUnsentIn(row, account, chat)) {
          return Optional.of(row);
        }
      }
      return Optional.empty();
    }

    List<OutboxRow> listUnsentInSession(String sessionKey) {
      return rowsInSendOrder.values().stream()
          .filter(row -> row.status().state().isUnsent() && row.sessionKey().equals(sessionKey))
          .toList();
    }

    boolean lockIfUnsent(long number) {
      return find(number).filter(row -> row.status().state().isUnsent()).isPresent();
    }

    List<ChatKey> listChatsWithUnsent() {
      return rowsInSendOrder.values().stream()
          .filter(row -> row.status().state().isUnsent())
          .map(row -> new ChatKey(row.account(), row.address().chat()))
          .distinct()
          .toList();
    }

    private static boolean isUnsentIn(OutboxRow row, AccountId account, String chat) {
      return row.status().state().isUnsent()
          && row.address().chat().equals(chat)
          && row.account().equals(account);
    }

    private static OutboxRow copyRow(
        OutboxRow row, long number, Address address, @Nullable String inReplyTo) {
      return new OutboxRow(
          number,
          row.messageNumber(),
          row.sessionKey(),
          row.account(),
          address,
          inReplyTo,
          row.firstChunk(),
          row.payload(),
          row.createdAt(),
          row.status());
    }
  }

  final class Previews {
    final Map<String, PreviewTable.Row> rows = new TreeMap<>();

    void put(PreviewTable.Row row) {
      putWithUndo(rows, row.key(), row);
    }

    void remove(String key) {
      putWithUndo(rows, key, null);
    }

    List<PreviewTable.Row> listAll() {
      return List.copyOf(rows.values());
    }
  }

  final class GroupContext {
    private record Stored(
        String sessionKey, long index, GroupContextTable.Row row, boolean cleared) {}

    private final Map<MessageKey, Stored> rows = new LinkedHashMap<>();
    private long nextIndex;

    void add(String sessionKey, GroupContextTable.Row row) {
      MessageKey key = MessageKey.of(row.source());
      if (!rows.containsKey(key)) {
        putWithUndo(rows, key, new Stored(sessionKey, nextIndex++, row, false));
      }
    }

    void trim(String sessionKey, AccountId account, int limit) {
      listStored(sessionKey, account).reversed().stream()
          .skip(limit)
          .forEach(stored -> putWithUndo(rows, MessageKey.of(stored.row().source()), null));
    }

    List<GroupContextTable.Row> listPending(String sessionKey, AccountId account) {
      return listStored(sessionKey, account).stream()
          .filter(stored -> !stored.cleared())
          .map(Stored::row)
          .toList();
    }

    void movePending(String fromSessionKey, String toSessionKey, AccountId account) {
      listStored(fromSessionKey, account).stream()
          .filter(stored -> !stored.cleared())
          .forEach(stored ->
              putWithUndo(
                  rows,
                  MessageKey.of(stored.row().source()),
                  new Stored(toSessionKey, stored.index(), stored.row(), false)));
    }

    void updateText(MessageKey key, String text) {
      replace(key, text, false);
    }

    void clear(MessageKey key) {
      replace(key, "", true);
    }

    private void replace(MessageKey key, String text, boolean cleared) {
      Stored old = rows.get(key);
      if (old != null && !old.cleared()) {
        GroupContextTable.Row row = old.row();
        var updated =
            new GroupContextTable.Row(
                row.source(), row.sentAt(), row.receivedAt(), text, row.attachmentNames());
        putWithUndo(rows, key, new Stored(old.sessionKey(), old.index(), updated, cleared));
      }
    }

    private List<Stored> listStored(String sessionKey, AccountId account) {
      return rows.values().stream()
          .filter(stored ->
              stored.sessionKey().equals(sessionKey)
                  && stored.row().source().account().equals(account))
          .sorted(
              Comparator.comparing((Stored stored) -> stored.row().sentAt())
                  .thenComparingLong(Stored::index))
          .toList();
    }
  }

  final class RetryAfters {
    private final Map<List<Object>, RetryAfterTable.Deadline> rows = new LinkedHashMap<>();

    void put(RetryAfterTable.Deadline deadline) {
      putWithUndo(rows, List.of(deadline.expiresAt(), deadline.chat()), deadline);
    }

    void deleteExpired(Instant now) {
      new LinkedHashMap<>(rows)
          .forEach((key, deadline) -> {
            if (!deadline.expiresAt().isAfter(now)) {
              putWithUndo(rows, key, null);
            }
          });
    }

    List<RetryAfterTable.Deadline> listActive(Instant now) {
      return rows.values().stream()
          .filter(deadline -> deadline.expiresAt().isAfter(now))
          .sorted(Comparator.comparing(RetryAfterTable.Deadline::expiresAt))
          .toList();
    }
  }
}
