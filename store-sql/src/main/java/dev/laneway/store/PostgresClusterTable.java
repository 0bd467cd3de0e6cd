package dev.laneway.store;

import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.ClusterTable;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.SessionRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;

/** Coordinates nodes through PostgreSQL's advisory locks and NOTIFY. */
record PostgresClusterTable(PipelinedSqlConnection connection, PostgresDatabase database)
    implements ClusterTable {
  /** A NOTIFY payload must be shorter than 8,000 bytes. */
  private static final int MAX_FRAGMENT_LENGTH = 7800;

  /** The tables with prefetched queries whose results a session's previous owner can change. */
  private static final List<String> SESSION_TABLES =
      List.of("sessions", "messages", "forwarded_requests", "group_context");

  private static final String HELD_LOCKS =
      """
      SELECT pid, (classid::bigint << 32) | objid::bigint AS lock_key FROM pg_locks
      WHERE locktype = 'advisory' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())\
      """;
  private static final String NODE_NAME =
      "substr(application_name, "
          + (PostgresDatabase.APPLICATION_NAME_PREFIX.length() + 1)
          + ") AS node";
  private static final String ANY_REQUEST =
      "SELECT 1 FROM forwarded_requests WHERE session_key = :session_key LIMIT 1";
  private static final String INSERT_REQUEST =
      NamedSql.buildInsert(
              "forwarded_requests", "session_key, channel, account, chat, platform_id, body")
          + " RETURNING id";

  /** The virtual time between two sessions of one sender. */
  private static final int ROUND_LENGTH = 1 << 16;

  /**
   * Fair queuing by virtual time, so an insert updates no other row, and nodes do not block each
   * other. A sender's sessions are one round apart. A new sender starts just under one round after
   * the head of the queue, an interval that holds at most one session of each other sender.
   *
   * <p>An empty queue restarts from the id sequence, which exceeds every earlier virtual time. If
   * another node concurrently inserts a lower one, {@code min_virtual_time} keeps later sessions
   * from overtaking the higher one.
   */
  private static final String ENQUEUE_SESSION =
      """
      INSERT INTO lane_queue (session_key, lane, sender, is_pinned, min_virtual_time, virtual_time)
      SELECT :session_key, :lane, :sender, :is_pinned, bound.min_time, GREATEST(bound.min_time,
        (SELECT MAX(virtual_time) + %1$d FROM lane_queue WHERE lane = :lane AND sender = :sender))
      FROM (SELECT COALESCE(
          GREATEST(
            (SELECT MIN(virtual_time) + %1$d - 1 FROM lane_queue WHERE lane = :lane),
            (SELECT MAX(min_virtual_time) FROM lane_queue WHERE lane = :lane)),
          nextval(pg_get_serial_sequence('lane_queue', 'id')) * %1$d) AS min_time) bound
      ON CONFLICT (session_key) DO UPDATE SET is_pinned = excluded.is_pinned\
      """
          .formatted(ROUND_LENGTH);

  private static final String WITHDRAW_SESSION = buildWithdrawalSql("TRUE");
  private static final String WITHDRAW_CHANGED_SESSION =
      buildWithdrawalSql("(lane, sender) <> (:lane, :sender)");

  static final String LIST_LANE_QUEUE =
      """
      SELECT session_key, is_pinned FROM lane_queue WHERE lane = :lane
      ORDER BY virtual_time, id LIMIT :limit\
      """;

  /** Skips the rows that another node is changing, so that it never waits for that node. */
  private static String buildWithdrawalSql(String condition) {
    return """
    WITH removed AS (
      DELETE FROM lane_queue WHERE session_key = :session_key AND %s
      RETURNING lane, sender, virtual_time)
    UPDATE lane_queue SET virtual_time = virtual_time - %d WHERE id = ANY (ARRAY(
      SELECT later.id FROM lane_queue later JOIN removed USING (lane, sender)
      WHERE later.virtual_time > removed.virtual_time FOR UPDATE OF later SKIP LOCKED))\
    """
        .formatted(condition, ROUND_LENGTH);
  }

  @Override
  public boolean tryLock(Lock lock) {
    return connection.tryLock(bindLock(lock));
  }

  @Override
  public void unlock(Lock lock) {
    connection.unlock(bindLock(lock));
  }

  /** Yields the same key as {@link PostgresDatabase#buildLockKeySql}. */
  private SqlParameters bindLock(Lock lock) {
    return SqlParameters.of("name", database.getSchema() + "/" + lock.name());
  }

  @Override
  public void prefetchSessionLock(String sessionKey) {
    connection.prefetchLock(
        bindLock(Lock.forSession(sessionKey)),
        SESSION_TABLES,
        SqlParameters.of("session_key", sessionKey));
  }

  @Override
  public void prefetchSession(String sessionKey) {
    var session = SqlParameters.of("session_key", sessionKey);
    connection.prefetch(SqlSessionTable.FIND, session);
    connection.prefetch(SqlMessageTable.ANY_UNFINISHED, session);
    connection.prefetch(ANY_REQUEST, session);
  }

  /**
   * Each fragment carries the remaining count, which also stops the server from deduplicating equal
   * ones.
   */
  @Override
  public void broadcast(List<ClusterNotification> notifications) {
    String json = NotificationCodec.encode(notifications);
    int fragmentCount = Math.ceilDiv(json.length(), MAX_FRAGMENT_LENGTH);
    String[] payloads = new String[fragmentCount];
    for (int i = 0; i < fragmentCount; i++) {
      String fragment =
          json.substring(
              i * MAX_FRAGMENT_LENGTH, Math.min(json.length(), (i + 1) * MAX_FRAGMENT_LENGTH));
      payloads[i] = database.getProcessId() + " " + (fragmentCount - 1 - i) + " " + fragment;
    }
    connection.write(
        "SELECT pg_notify(:channel, payload) FROM unnest(:payloads) AS payload",
        SqlParameters.of("channel", database.getSchema()).setEncoded("payloads", payloads));
  }

  @Override
  public long addRequest(String sessionKey, SessionRequest request) {
    SqlParameters parameters =
        request instanceof SessionRequest.Deliver(AdmittedMessage(_, MessageSource source, _), _)
            ? MessageColumns.bindKey(MessageKey.of(source))
            : SqlParameters.of().setNull("channel", "account", "chat", "platform_id");
    return connection.insertReturningId(
        INSERT_REQUEST,
        parameters.set("session_key", sessionKey).set("body", SessionRequestCodec.encode(request)));
  }

  @Override
  public SequencedMap<Long, SessionRequest> takeRequests(String sessionKey) {
    var session = SqlParameters.of("session_key", sessionKey);
    SequencedMap<Long, SessionRequest> requests = new TreeMap<>();
    if (connection.exists(ANY_REQUEST, session)) {
      connection
          .queryList(
              "DELETE FROM forwarded_requests WHERE session_key = :session_key RETURNING id, body",
              session,
              row ->
                  Map.entry(row.getLong("id"), SessionRequestCodec.decode(row.getString("body"))))
          .forEach(entry -> requests.put(entry.getKey(), entry.getValue()));
    }
    return requests;
  }

  @Override
  public Optional<String> findSessionOfForwardedMessage(MessageKey message) {
    return connection.queryFirst(
        "SELECT session_key FROM forwarded_requests WHERE " + MessageColumns.KEY_CONDITION,
        MessageColumns.bindKey(message),
        row -> row.getString("session_key"));
  }

  @Override
  public void enqueueSession(String sessionKey, String lane, String sender, boolean pinned) {
    connection.write(WITHDRAW_CHANGED_SESSION, bindLaneEntry(sessionKey, lane, sender));
    connection.write(
        ENQUEUE_SESSION, bindLaneEntry(sessionKey, lane, sender).set("is_pinned", pinned));
  }

  private static SqlParameters bindLaneEntry(String sessionKey, String lane, String sender) {
    return SqlParameters.of("session_key", sessionKey).set("lane", lane).set("sender", sender);
  }

  @Override
  public void dequeueSession(String sessionKey) {
    connection.write(
        "DELETE FROM lane_queue WHERE session_key = :session_key",
        SqlParameters.of("session_key", sessionKey));
  }

  @Override
  public void withdrawSession(String sessionKey) {
    connection.write(WITHDRAW_SESSION, SqlParameters.of("session_key", sessionKey));
  }

  @Override
  public void prefetchLaneQueue(String lane, int limit) {
    connection.prefetch(LIST_LANE_QUEUE, SqlParameters.of("lane", lane).set("limit", limit));
  }

  @Override
  public List<LaneEntry> listLaneQueue(String lane, int limit) {
    return connection.queryList(
        LIST_LANE_QUEUE,
        SqlParameters.of("lane", lane).set("limit", limit),
        row -> new LaneEntry(row.getString("session_key"), row.getBoolean("is_pinned")));
  }

  @Override
  public Map<String, Integer> getLaneQueueLengths() {
    return connection
        .queryList(
            "SELECT lane, COUNT(*) AS row_count FROM lane_queue GROUP BY lane",
            SqlParameters.of(),
            row -> Map.entry(row.getString("lane"), row.getInt("row_count")))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public List<String> findOrphanedSessions(int limit) {
    String sql =
        """
        SELECT session_key FROM forwarded_requests GROUP BY session_key
        UNION ALL
        (SELECT session_key FROM messages m WHERE outcome IS NULL
           AND NOT EXISTS (SELECT FROM lane_queue q WHERE q.session_key = m.session_key)
           AND %s NOT IN (SELECT lock_key FROM (%s) held)
         GROUP BY session_key ORDER BY MIN(id))
        LIMIT :limit\
        """
            .formatted(
                database.buildLockKeySql("'" + Lock.SESSION_PREFIX + "' || session_key"),
                HELD_LOCKS);
    return connection.queryList(
        sql, SqlParameters.of("limit", limit), row -> row.getString("session_key"));
  }

  @Override
  public List<Node> listNodes() {
    String sql =
        """
        SELECT %s, COALESCE((extract(epoch FROM backend_start) * 1000)::bigint, 0) AS connected_at
        %s ORDER BY backend_start\
        """
            .formatted(NODE_NAME, buildNodesClause());
    return connection.queryList(
        sql,
        SqlParameters.of(),
        row -> new Node(row.getString("node"), row.getInstant("connected_at")));
  }

  /** The server's idle timeouts do not apply while it reads a request or writes a response. */
  @Override
  public List<String> disconnectStalledNodes() {
    String sql =
        """
        SELECT %s, pg_terminate_backend(pid) %s
          AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
          AND state_change < clock_timestamp() - :timeout_ms * interval '1 millisecond'\
        """
            .formatted(NODE_NAME, buildNodesClause());
    return connection.queryList(
        sql,
        SqlParameters.of().set("timeout_ms", database.getIdleTimeout()),
        row -> row.getString("node"));
  }

  /** Returns the names of the nodes that would continue to run after a migration. */
  List<String> listNodesWithoutFormatCheck() {
    return connection.queryList(
        "SELECT %s %s AND pid NOT IN (SELECT pid FROM (%s) checking WHERE lock_key = %s)"
            .formatted(
                NODE_NAME,
                buildNodesClause(),
                HELD_LOCKS,
                database.buildLockKeySql(PostgresDatabase.FORMAT_CHECK_LOCK)),
        SqlParameters.of(),
        row -> row.getString("node"));
  }

  /** Selects the nodes' write connections, each of which holds the shared lock {@code nodes}. */
  private String buildNodesClause() {
    return "FROM pg_stat_activity JOIN (%s) held USING (pid) WHERE lock_key = %s"
        .formatted(HELD_LOCKS, database.buildLockKeySql("'nodes'"));
  }
}
