package dev.laneway.store;

import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** A pool of read-only connections, which are opened lazily. */
final class ReadConnectionPool implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 4;

  private final Database database;
  private final Semaphore permits = new Semaphore(MAX_CONNECTIONS);
  private final Queue<SqlTables> idleConnections = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;

  ReadConnectionPool(Database database) {
    this.database = database;
  }

  <T> T read(Function<Tables, T> query) {
    // Reads are short, so the interrupt status is restored afterwards instead of aborting the read.
    permits.acquireUninterruptibly();
    boolean interrupted = Thread.interrupted();
    try {
      while (true) {
        if (closed) {
          throw new StoreException("The database " + database.getName() + " is closed");
        }
        SqlTables pooled = idleConnections.poll();
        SqlTables tables =
            pooled == null
                ? new SqlTables(SqlConnection.open(database, Database.Access.READ))
                : pooled;
        try {
          return readInTransaction(tables, query);
        } catch (RuntimeException | Error e) {
          boolean closedWhileIdle = pooled != null && tables.connection().isLost();
          tables.connection().close();
          if (!closedWhileIdle) {
            throw e;
          }
        }
      }
    } finally {
      permits.release();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private <T> T readInTransaction(SqlTables tables, Function<Tables, T> query) {
    tables.connection().begin();
    T result = query.apply(tables);
    tables.connection().commit();
    idleConnections.add(tables);
    return result;
  }

  /** Waits for active reads, then closes all connections. */
  @Override
  public void close() {
    closed = true;
    permits.acquireUninterruptibly(MAX_CONNECTIONS);
    idleConnections.forEach(tables -> tables.connection().close());
    idleConnections.clear();
    permits.release(MAX_CONNECTIONS);
  }
}
