package dev.laneway.store.api;

import dev.laneway.plugin.channel.Address;
import dev.laneway.store.model.AccountId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Platform messages that show a partial answer. They are stored so that a restart can delete them.
 */
public interface PreviewTable {
  /**
   * A preview. It is stored before it is sent.
   *
   * @param key the idempotency key that it is sent with
   * @param platformId null until the platform has confirmed it
   */
  record Row(String key, AccountId account, Address address, @Nullable String platformId) {
    public Row withPlatformId(String id) {
      return new Row(key, account, address, id);
    }
  }

  /** Adds a preview, or stores its platform id. */
  void put(Row row);

  void remove(String key);

  /** Returns every preview, in order of key. */
  List<Row> listAll();
}
