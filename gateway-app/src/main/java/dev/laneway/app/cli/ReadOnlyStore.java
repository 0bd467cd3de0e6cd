package dev.laneway.app.cli;

import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.store.api.Tables;
import java.util.Optional;
import java.util.function.Function;

/** Queries the database directly, whether or not a gateway is running. */
final class ReadOnlyStore {
  private ReadOnlyStore() {}

  /** Runs {@code query} on one snapshot. Returns empty if the database does not exist. */
  static <T> Optional<T> read(Installation installation, Function<Tables, T> query) {
    return new StoreFactory(installation)
        .openReadOnlyStore()
        .map(store -> {
          try (store) {
            return store.read(query);
          }
        });
  }
}
