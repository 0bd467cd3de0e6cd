package dev.laneway.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.laneway.store.api.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.postgresql.Driver;

/** One schema of a PostgreSQL database, which any number of gateways can share. */
final class PostgresDatabase implements Database {
  static final String APPLICATION_NAME_PREFIX = "laneway ";

  /**
   * The shared lock of each node that stops by itself after a migration. Builds before format 3 do
   * not.
   */
  static final String FORMAT_CHECK_LOCK = "'format-check'";

  /** A node that is idle for this long loses its connection, and therefore its sessions. */
  private static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofSeconds(10);

  /**
   * Longer than the idle timeout, because a statement can wait for an unresponsive node's row
   * locks.
   */
  private static final int SOCKET_TIMEOUT_SECONDS = 20;

  private final PostgresUrl url;
  private final String schema;
  private final String nodeName;
  private final Duration idleTimeout;
  private final String processId = UUID.randomUUID().toString();
  private volatile boolean verified;

  /**
   * Creates a database with the default idle timeout.
   *
   * @param nodeName this gateway's name; empty for a command-line tool, which has no timeouts
   */
  PostgresDatabase(String url, String schema, String nodeName) {
    this(url, schema, nodeName, DEFAULT_IDLE_TIMEOUT);
  }

  PostgresDatabase(String url, String schema, String nodeName, Duration idleTimeout) {
    if (!schema.matches("[A-Za-z_][A-Za-z0-9_-]{0,62}")) {
      throw new StoreException(
          "storage.schema must be up to 63 letters, digits, _ and -, not \"" + schema + "\"");
    }
    this.url = PostgresUrl.parse(url);
    this.schema = schema;
    this.nodeName = nodeName;
    this.idleTimeout = idleTimeout;
  }

  /**
   * Returns the random id that marks this process's notifications. Node names need not be unique.
   */
  String getProcessId() {
    return processId;
  }

  String getSchema() {
    return schema;
  }

  Duration getIdleTimeout() {
    return idleTimeout;
  }

  /**
   * Returns SQL that computes this schema's advisory lock key for the text expression {@code name}.
   */
  String buildLockKeySql(String name) {
    return "hashtextextended('" + schema + "/' || " + name + ", 0)";
  }

  @Override
  public String getName() {
    return url + " (schema " + schema + ")";
  }

  @Override
  public String getNodeName() {
    return nodeName;
  }

  private Connection openJdbcConnection() throws SQLException {
    Properties properties = url.toProperties();
    properties.setProperty("ApplicationName", APPLICATION_NAME_PREFIX + nodeName);
    properties.putIfAbsent("connectTimeout", "3");
    // A cached host status would delay reconnecting after a failover.
    properties.putIfAbsent("hostRecheckSeconds", "0");
    properties.putIfAbsent("tcpKeepAlive", "true");
    // The server's error detail quotes the row, which can contain user text.
    properties.setProperty("logServerErrorDetail", "false");
    if (!nodeName.isEmpty()) {
      properties.putIfAbsent("socketTimeout", Integer.toString(SOCKET_TIMEOUT_SECONDS));
    }
    return requireNonNull(new Driver().connect("jdbc:" + url, properties));
  }

  @Override
  public Connection connect(Access access) throws SQLException {
    Connection jdbcConnection = openJdbcConnection();
    try (Statement statement = jdbcConnection.createStatement()) {
      // A write connection is always verified, because a pooler can be reconfigured at run time.
      if (access == Access.WRITE || !verified) {
        PostgresRequirements.verifyConnection(getName(), jdbcConnection, this::openJdbcConnection);
        verified = true;
      }
      statement.execute("SET search_path TO \"" + schema + "\"; SET jit TO off");
      if (access == Access.WRITE && !nodeName.isEmpty()) {
        statement.execute(
            """
            SET idle_session_timeout TO %1$d;
            SET idle_in_transaction_session_timeout TO %1$d;
            SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
            SELECT pg_advisory_lock_shared(%3$s);
            SELECT pg_advisory_lock_shared(%2$s)\
            """
                .formatted(
                    idleTimeout.toMillis(),
                    buildLockKeySql("'nodes'"),
                    buildLockKeySql(FORMAT_CHECK_LOCK)));
      }
      return jdbcConnection;
    } catch (SQLException | RuntimeException e) {
      jdbcConnection.close();
      throw e;
    }
  }

  @Override
  public SqlConnection openConnection(Access access) throws SQLException {
    return new PipelinedSqlConnection(this, connect(access), access);
  }

  @Override
  public void prepareForMigration(SqlConnection connection) {
    acquireTransactionLock(connection, "migration");
    if (!connection.exists(
        "SELECT 1 FROM pg_namespace WHERE nspname = :schema", SqlParameters.of("schema", schema))) {
      connection.executeUncached("CREATE SCHEMA \"" + schema + "\"");
    }
    int version = Migrations.readVersion(connection, this);
    if (version > 0 && version < Migrations.LATEST_VERSION) {
      List<String> nodeNames =
          new PostgresClusterTable((PipelinedSqlConnection) connection, this)
              .listNodesWithoutFormatCheck();
      if (!nodeNames.isEmpty()) {
        throw new StoreException(
            "The database %s was not migrated from format %d to %d, because nodes of an older Laneway are using it: %s. Stop them, and start this one again"
                .formatted(
                    getName(), version, Migrations.LATEST_VERSION, String.join(", ", nodeNames)));
      }
    }
  }

  @Override
  public void prepareForWrites(SqlConnection connection) {
    if (!nodeName.isEmpty()) {
      ServerRestartRecovery.requeueInterruptedRuns(connection);
    }
  }

  @Override
  public void acquireTransactionLock(SqlConnection connection, String name) {
    connection.write(
        "SELECT pg_advisory_xact_lock(" + buildLockKeySql("'turn/' || :name") + ")",
        SqlParameters.of("name", name));
  }

  @Override
  public boolean tryAcquireTransactionLock(SqlConnection connection, String name) {
    return connection.exists(
        "SELECT 1 WHERE pg_try_advisory_xact_lock(" + buildLockKeySql("'turn/' || :name") + ")",
        SqlParameters.of("name", name));
  }

  /**
   * Each table is locked while it is rewritten. ANALYZE replaces the sampled values in the
   * statistics.
   */
  @Override
  public void purgeDeletedRows() throws SQLException {
    try (SqlConnection connection = SqlConnection.open(this, Access.READ)) {
      connection.jdbcConnection.setNetworkTimeout(Runnable::run, 0);
      for (String table :
          connection.queryList(
              getListTablesSql(), SqlParameters.of(), row -> row.getString("name"))) {
        connection.executeUncached(
            "VACUUM (FULL, ANALYZE) \"" + table.replace("\"", "\"\"") + "\"");
      }
      // The server skips this with a warning unless the user owns the database.
      connection.executeUncached("VACUUM FULL pg_catalog.pg_statistic");
    }
  }

  @Override
  public String getBeginSql(Access access) {
    return access == Access.WRITE
        ? "BEGIN ISOLATION LEVEL READ COMMITTED"
        : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
  }

  @Override
  public String getClearCacheSql() {
    return "DISCARD PLANS";
  }

  @Override
  public String getListTablesSql() {
    return "SELECT tablename AS name FROM pg_tables WHERE schemaname = '" + schema + "'";
  }

  @Override
  public String getDialectName() {
    return "postgres";
  }

  @Override
  public TermsTable getTermsTable(SqlConnection connection, String name) {
    return new PostgresTermsTable(connection, name);
  }

  @Override
  public Map<String, String> getSchemaPlaceholders() {
    return Map.of(
        "serial", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
        "key", "TEXT COLLATE \"C\"",
        "bytes", "BYTEA",
        "clustered", "");
  }

  @Override
  public StoreException translateException(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    String cause =
        switch (state) {
          case "28000", "28P01" -> "refused the login. Check the user and password in storage.url";
          case "3D000" -> "does not exist. Create the database, or correct storage.url";
          case "42501" ->
              "denied a permission. The user must own the schema, or be allowed to create it";
          case "42704" -> "lacks something that is needed. PostgreSQL 14 or later is required";
          case "53100" -> "cannot grow: its disk is full. Free some space";
          case "53200" ->
              "is out of memory. If it is shared memory, raise max_locks_per_transaction";
          case "53300" -> "has no free connection. Raise max_connections";
          case "25006" -> "is read-only. Point storage.url at the primary";
          default ->
              state.startsWith("08") || state.startsWith("57P") ? "cannot be reached" : "failed";
        };
    return new StoreException(
        "The database " + getName() + " " + cause + " (" + failure.getMessage() + ")", failure);
  }

  @Override
  public void close() {}
}
