package dev.laneway.runtime.config;

import dev.laneway.runtime.installation.Installation;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import java.nio.file.Files;
import java.util.Optional;
import java.util.function.Supplier;

/** Opens the store that an installation's {@code storage} section selects. */
public final class StoreFactory {
  private final Installation installation;

  public StoreFactory(Installation installation) {
    this.installation = installation;
  }

  /** Opens the store for writing. A SQLite file is locked against other gateways. */
  public Store openStore(StorageConfig storage) {
    return openStore(storage, storage::resolveNodeName);
  }

  /** Opens the store for a command's writes, without joining the cluster as a node. */
  public Store openCommandStore() {
    return openStore(loadStorageConfig(), () -> "");
  }

  private Store openStore(StorageConfig storage, Supplier<String> nodeName) {
    return storage.url() == null
        ? SqlStore.openSqlite(installation.getStateDirectory().getDatabaseFile())
        : SqlStore.openPostgres(storage.url().value(), storage.schema(), nodeName.get());
  }

  /**
   * Opens the store read-only, which is safe while a gateway runs. Returns empty if the SQLite file
   * does not exist.
   */
  public Optional<Store> openReadOnlyStore() {
    StorageConfig storage = loadStorageConfig();
    if (storage.url() != null) {
      return Optional.of(SqlStore.openPostgresReadOnly(storage.url().value(), storage.schema()));
    }
    return Optional.of(installation.getStateDirectory().getDatabaseFile())
        .filter(Files::exists)
        .map(SqlStore::openSqliteReadOnly);
  }

  public StorageConfig loadStorageConfig() {
    return new ConfigLoader(installation).loadSection("storage", StorageConfig.class);
  }
}
