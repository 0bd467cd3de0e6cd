package dev.laneway.store;

import dev.laneway.store.api.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

final class SqliteContractTest extends StoreContract {
  @TempDir Path directory;

  @Override
  Store openDatabase() {
    return SqlStore.openSqlite(directory.resolve("état ?#%20/laneway.db"));
  }
}
