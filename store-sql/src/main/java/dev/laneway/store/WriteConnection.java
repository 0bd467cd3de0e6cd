package dev.laneway.store;

import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;

/** The single write connection. If the server closes it, the next transaction reconnects. */
final class WriteConnection implements Store.WriteTransaction {
  private final Database database;
  private volatile SqlTables tables;
  private boolean lost;
  private long connectionLossCount;
  private volatile boolean closed;

  WriteConnection(SqlConnection connection) {
    this.database = connection.getDatabase();
    this.tables = new SqlTables(connection);
  }

  Store.WriteTransaction begin() {
    if (lost && !closed) {
      tables = new SqlTables(reconnect());
      lost = false;
    }
    try {
      tables.connection().begin();
      return this;
    } catch (StoreException e) {
      rollback();
      throw e;
    }
  }

  private SqlConnection reconnect() {
    SqlConnection connection = SqlConnection.open(database, Database.Access.WRITE);
    try {
      // Another node can have migrated the database while this one was disconnected.
      Migrations.readVersion(connection, database);
      database.prepareForWrites(connection);
      return connection;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public Tables tables() {
    return tables;
  }

  @Override
  public void commit() {
    tables.connection().commit();
  }

  @Override
  public void rollback() {
    SqlConnection connection = tables.connection();
    connection.rollback();
    if (connection.isLost()) {
      connection.close();
      lost = true;
      connectionLossCount++;
    }
  }

  long getConnectionLossCount() {
    return connectionLossCount;
  }

  void close() {
    closed = true;
    tables.connection().close();
  }
}
