package dev.laneway.store.api;

import dev.laneway.store.model.MessageSource;
import java.time.Instant;
import java.util.List;

/**
 * Messages that admission rejected, without their text. Only the newest {@link #MAX_ENTRIES} are
 * retained.
 */
public interface RejectionLog {
  int MAX_ENTRIES = 10_000;

  /**
   * One rejected message.
   *
   * @param remediation the setting or command that would admit it
   */
  record Rejection(Instant at, MessageSource source, String reason, String remediation) {}

  void add(Rejection rejection);

  /** Returns the latest rejections, newest first. */
  List<Rejection> listLatest(int limit);
}
