package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.model.DeliveryTarget;
import java.time.Instant;
import java.util.Objects;

/**
 * Generates the idempotency keys of sends. Each key includes a timestamp, so it differs from the
 * keys of a previous process or database.
 */
final class IdempotencyKeys {
  /** Separators are upper case, and the digits around them lower case. */
  private static final char DRAFT_SEPARATOR = 'D';

  private long previewCount;

  /** Returns a key that differs from those of all rows and all other preview messages. */
  String nextPreviewKey(Instant now) {
    return formatKey('P', now, ++previewCount);
  }

  /** Returns a key like {@link #nextPreviewKey}, which {@link #isDraftKey} recognizes. */
  String nextDraftKey(Instant now) {
    return formatKey(DRAFT_SEPARATOR, now, ++previewCount);
  }

  static boolean isDraftKey(String key) {
    return key.indexOf(DRAFT_SEPARATOR) >= 0;
  }

  /** Returns the key of {@code row}, which is the same for every attempt. */
  static String forRow(OutboxRow row) {
    return formatKey('R', row.createdAt(), row.number());
  }

  /** Returns the key of a chunk that has no row. */
  static String forUnstored(Instant now, DeliveryTarget target, Chunk chunk) {
    return formatKey(
        'U', now, Integer.toUnsignedLong(Objects.hash(target.source().address(), chunk)));
  }

  private static String formatKey(char separator, Instant time, long number) {
    return Long.toString(Math.abs(time.toEpochMilli()), Character.MAX_RADIX)
        + separator
        + Long.toString(number, Character.MAX_RADIX);
  }
}
