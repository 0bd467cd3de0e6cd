package dev.laneway.store;

import dev.laneway.store.api.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** The behaviour and SQL that differ between database systems. */
interface Database extends AutoCloseable {
  /** Returns the database's name for messages. It contains no credential. */
  String getName();

  /** Opens a JDBC connection on which transactions are controlled by SQL statements. */
  Connection connect(Access access) throws SQLException;

  default SqlConnection openConnection(Access access) throws SQLException {
    return new SqlConnection(this, connect(access), access);
  }

  /** Returns the statement that begins a transaction. A read transaction sees one snapshot. */
  String getBeginSql(Access access);

  /** Returns the statement that clears a connection's caches after a failure. */
  String getClearCacheSql();

  /** Returns the query that lists the tables, in a column called {@code name}. */
  String getListTablesSql();

  /** Returns the value of each {@code {placeholder}} of the migration scripts. */
  Map<String, String> getSchemaPlaceholders();

  /** Returns this gateway's node name; empty if the database cannot be shared. */
  default String getNodeName() {
    return "";
  }

  /** Creates the schema if it is missing, and blocks other nodes' migrations until the commit. */
  default void prepareForMigration(SqlConnection connection) {}

  /** Runs on each new write connection, after any migration and before its first transaction. */
  default void prepareForWrites(SqlConnection connection) {}

  /** See {@link dev.laneway.store.api.Tables#acquireTransactionLock}. */
  default void acquireTransactionLock(SqlConnection connection, String name) {}

  /** Like {@link #acquireTransactionLock}, but returns false instead of blocking. */
  default boolean tryAcquireTransactionLock(SqlConnection connection, String name) {
    return true;
  }

  /** Returns the suffix of the migration scripts that apply only to this database system. */
  String getDialectName();

  TermsTable getTermsTable(SqlConnection connection, String name);

  /** See {@link dev.laneway.store.api.Store#purgeDeletedRows}. */
  void purgeDeletedRows() throws SQLException;

  /** Converts {@code failure} to an exception whose message names the cause and the remediation. */
  StoreException translateException(SQLException failure);

  @Override
  void close();

  /** The access mode of a connection. */
  enum Access {
    READ,
    WRITE
  }
}
