package dev.laneway.store.api;

import java.util.Optional;
import java.util.function.Function;

/** A database with one writer and any number of readers. */
public interface Store extends AutoCloseable {
  /** Begins the write transaction. Only one is open at a time, on one thread. */
  WriteTransaction begin();

  /**
   * Runs {@code query} on one consistent snapshot of committed data, on the calling thread. The
   * query is run again if its connection turns out to be closed.
   */
  <T> T read(Function<Tables, T> query);

  /** Returns the cluster connection if several nodes can share this database. */
  default Optional<ClusterConnection> clusterConnection() {
    return Optional.empty();
  }

  /**
   * Checks that no other node has migrated the database. Once this throws, so does every {@link
   * #begin}.
   *
   * @throws NewerFormatException if one has
   */
  default void verifyFormat() {}

  /**
   * Rewrites the database's files without the bytes of deleted rows. The cost is linear in their
   * size. On SQLite, no write transaction may be open or begin meanwhile.
   */
  default void purgeDeletedRows() {}

  @Override
  void close();

  /**
   * An atomic set of changes that reads its own writes. A write without a result can be deferred,
   * so its failure can be thrown by a later call or by the commit.
   */
  interface WriteTransaction {
    Tables tables();

    /**
     * Returns once the changes are synced. If it throws, the caller must call {@link #rollback}.
     */
    void commit();

    /** Rolls the changes back. It never throws, and a new transaction can begin afterwards. */
    void rollback();
  }
}
