package dev.laneway.store.api;

import dev.laneway.plugin.FileData;
import java.time.Instant;
import java.util.Optional;

/** The content of inbound and outbound attachments, keyed by session and file id. */
public interface FileTable {
  /** Stores a file that counts against no sender's quota. */
  void put(String sessionKey, String id, FileData file, Instant at);

  /** Stores a sender's attachment, which counts {@code quotaBytes} until it is deleted. */
  void putAttachment(
      String sessionKey, String id, FileData file, Instant at, String senderId, long quotaBytes);

  /** Returns the total quota bytes of a sender's attachments. It reads one index entry for each. */
  long sumQuotaBytes(String senderId);

  Optional<FileData> get(String sessionKey, String id);

  void delete(String sessionKey, String id);
}
