package dev.laneway.pipeline.assemble;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.store.api.FileTable;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;

/** Enforces {@code limits.attachmentStorageMb}. */
final class AttachmentQuota {
  /**
   * The minimum that a file counts. It bounds a sender's file count, and so the cost of a check.
   */
  private static final long MIN_FILE_BYTES = 64 << 10;

  private AttachmentQuota() {}

  /** Stores {@code file} and returns true, unless it would exceed the quota of its sender. */
  static boolean tryStoreFile(
      Transaction transaction,
      StoredMessage message,
      String id,
      FileData file,
      LimitsConfig limits) {
    FileTable files = transaction.tables().files();
    MessageSource source = message.source();
    long quotaBytes = Math.max(MIN_FILE_BYTES, file.bytes().length);
    long maxBytes = (long) limits.attachmentStorageMb() << 20;
    if (maxBytes > 0
        && !source.role().isOwner()
        && files.sumQuotaBytes(source.senderId()) + quotaBytes > maxBytes) {
      return false;
    }
    files.putAttachment(
        message.sessionKey(), id, file, transaction.now(), source.senderId(), quotaBytes);
    return true;
  }

  static OutcomeRecord createRefusal(LimitsConfig limits) {
    int maxMb = limits.attachmentStorageMb();
    return OutcomeRecord.of(
            Outcome.REFUSED, "its sender's stored attachments would exceed " + maxMb + " MB")
        .withDetail(
            "Raise limits.attachmentStorageMb, or delete the sender's old sessions (see"
                + " retention.sessions).")
        .withNotice(
            "Your stored attachments would exceed the limit of %d MB, so this message was not run. Send it without attachments, or ask the operator to raise the limit."
                .formatted(maxMb));
  }
}
