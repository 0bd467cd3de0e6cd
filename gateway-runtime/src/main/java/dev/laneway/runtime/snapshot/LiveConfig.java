package dev.laneway.runtime.snapshot;

import dev.laneway.runtime.config.Config;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds the current {@link ConfigSnapshot}. Any thread can read it; only the reloader writes it.
 */
public final class LiveConfig {
  private volatile ConfigSnapshot snapshot;
  private volatile @Nullable String reloadError;

  public LiveConfig(ConfigSnapshot initial) {
    snapshot = initial;
  }

  public ConfigSnapshot getSnapshot() {
    return snapshot;
  }

  public Config get() {
    return snapshot.config();
  }

  /** Returns why the file is not fully applied: an error, or a change that requires a restart. */
  public Optional<String> getReloadError() {
    return Optional.ofNullable(reloadError);
  }

  public void publishSnapshot(ConfigSnapshot next) {
    snapshot = next;
  }

  /** Records the result of a reload; {@code error} is null if the file is fully applied. */
  public void recordReloadResult(@Nullable String error) {
    reloadError = error;
  }
}
