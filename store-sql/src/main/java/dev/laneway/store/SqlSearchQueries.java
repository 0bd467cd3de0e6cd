package dev.laneway.store;

import dev.laneway.store.api.SearchQueries;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.StoredMessage;
import java.lang.reflect.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

record SqlSearchQueries(SqlConnection connection) implements SearchQueries {
  private static final String NEWEST_FIRST = " ORDER BY id DESC LIMIT :limit";

  /** Bounds the scan for the latest messages of users, which skips internal prompts. */
  private static final int MAX_SCANNED_MESSAGES = 50_000;

  private static final String SCAN_START =
      "(SELECT MAX(id) FROM messages) - " + MAX_SCANNED_MESSAGES;

  /** The key of {@code messages_failed_by_group}. */
  private static final String GROUP_NUMBER = "CASE WHEN group_id = 0 THEN id ELSE group_id END";

  /** Sorts only the ids, which an index-only scan provides. */
  private static final String IN_CHAT =
      "id IN (SELECT id FROM messages WHERE channel = :channel AND account = :account AND chat ="
          + " :chat ORDER BY id + 0 DESC LIMIT :limit)";

  @Override
  public List<StoredMessage> findMessages(Field field, String value, int limit) {
    return switch (field) {
      case ANY ->
          queryMessages(
              "id > " + SCAN_START + " AND kind NOT IN ('report', 'background')" + NEWEST_FIRST,
              SqlParameters.of("limit", limit));
      case SENDER_NAME -> new MessageTextSearch(connection, limit).findBySenderName(value);
      case TEXT -> new MessageTextSearch(connection, limit).findByText(value);
      case PLATFORM_ID -> new MessageTextSearch(connection, limit).findByPlatformId(value);
      case SENDER_ID -> new SqlMessageTable(connection).listLatestFromSender(value, limit);
      case SESSION -> new SqlMessageTable(connection).listLatestInSession(value, limit);
      case CHAT ->
          listAccounts().stream()
              .map(account -> SqlParameters.of(account).set("chat", value).set("limit", limit))
              .flatMap(parameters -> queryMessages(IN_CHAT, parameters).stream())
              .sorted(Comparator.comparingLong(StoredMessage::number).reversed())
              .limit(limit)
              .toList();
    };
  }

  @Override
  public List<RejectedMessage> findRejected(Field field, String value, int limit) {
    return switch (field) {
      case ANY -> queryRejections("id > 0", SqlParameters.of(), limit);
      case SENDER_NAME -> findRejectedByName(TextQuery.parse(value).withPrefixMatching(), limit);
      case PLATFORM_ID ->
          queryRejections("platform_id = :value", SqlParameters.of("value", value), limit);
      case SENDER_ID ->
          queryRejections("sender_id = :value", SqlParameters.of("value", value), limit);
      case CHAT -> queryRejections("chat = :value", SqlParameters.of("value", value), limit);
      case TEXT, SESSION -> List.of();
    };
  }

  @Override
  public Optional<RejectedMessage> findRejected(long number) {
    return queryRejections("id = :id", SqlParameters.of("id", number), 1).stream().findFirst();
  }

  /**
   * Skip-scans the key index with one seek for each account, because DISTINCT would read all of it.
   */
  @Override
  public List<AccountId> listAccounts() {
    List<AccountId> accounts = new ArrayList<>();
    Optional<AccountId> next = findFirstAccount(new AccountId("", ""));
    while (next.isPresent()) {
      accounts.add(next.get());
      next = findFirstAccount(new AccountId(next.get().channel(), next.get().name() + "\1"));
    }
    return accounts;
  }

  private Optional<AccountId> findFirstAccount(AccountId lowerBound) {
    return connection.queryFirst(
        "SELECT channel, account FROM messages WHERE (channel, account) >= (:channel, :account)"
            + " ORDER BY channel, account LIMIT 1",
        SqlParameters.of(lowerBound),
        RowReader::getAccount);
  }

  @Override
  public List<AccountId> listAccountsWithRejections() {
    return connection.queryList(
        "SELECT DISTINCT channel, account FROM rejection_log",
        SqlParameters.of(),
        RowReader::getAccount);
  }

  @Override
  public long countUnfinished() {
    return connection
        .queryList(
            "SELECT COUNT(*) AS row_count FROM messages WHERE outcome IS NULL",
            SqlParameters.of(),
            row -> row.getLong("row_count"))
        .getFirst();
  }

  @Override
  public List<StoredMessage> listUnfinishedFromSender(String senderId) {
    return queryMessages(
        "id IN (SELECT id FROM messages WHERE outcome IS NULL AND sender_id || '' = :sender_id)"
            + " ORDER BY id DESC",
        SqlParameters.of("sender_id", senderId));
  }

  private List<RejectedMessage> findRejectedByName(TextQuery query, int limit) {
    return connection
        .queryList(
            "SELECT id, sender_name FROM rejection_log ORDER BY id DESC",
            SqlParameters.of(),
            row -> Map.entry(row.getLong("id"), row.getString("sender_name")))
        .stream()
        .filter(row -> query.matches(row.getValue()))
        .limit(limit)
        .flatMap(row -> findRejected(row.getKey()).stream())
        .toList();
  }

  private List<StoredMessage> queryMessages(String condition, SqlParameters parameters) {
    return connection.queryList(
        SqlMessageTable.SELECT + condition, parameters, SqlMessageTable::readMessage);
  }

  private List<RejectedMessage> queryRejections(
      String condition, SqlParameters parameters, int limit) {
    return connection.queryList(
        "SELECT * FROM rejection_log WHERE " + condition + NEWEST_FIRST,
        parameters.set("limit", limit),
        row -> new RejectedMessage(row.getLong("id"), SqlRejectionLog.readRejection(row)));
  }

  @Override
  public List<StoredMessage> listFailedFragments(StoredMessage message) {
    // The fragments of a group end in one transaction.
    return connection.queryList(
        SqlMessageTable.SELECT
            + "outcome = 'failed' AND "
            + GROUP_NUMBER
            + " = :id AND ended_at = :ended_at ORDER BY id + 0",
        SqlParameters.of("id", message.getGroupNumber()).set("ended_at", message.state().endedAt()),
        SqlMessageTable::readMessage);
  }

  @Override
  public List<Long> listFailedSince(Instant since, long afterNumber, int limit) {
    return connection.queryList(
        """
        SELECT MIN(id) AS first_id FROM messages WHERE outcome = 'failed' AND ended_at >= :since
          AND %1$s > COALESCE((SELECT %1$s FROM messages WHERE id = :id), :id)
        GROUP BY %1$s ORDER BY %1$s LIMIT :limit
        """
            .formatted(GROUP_NUMBER),
        SqlParameters.of("id", afterNumber).set("since", since).set("limit", limit),
        row -> row.getLong("first_id"));
  }
}
