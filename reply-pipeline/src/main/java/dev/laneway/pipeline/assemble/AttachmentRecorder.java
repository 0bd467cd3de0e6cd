package dev.laneway.pipeline.assemble;

import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Writes attachments, transcripts and the notices about them to their message. */
final class AttachmentRecorder {
  /** Marks the locator of an inline file that is stored but not processed yet. */
  private static final String STAGED_PREFIX = "laneway-staged:";

  private final MessageLifecycle lifecycle;
  private final Supplier<PipelineSettings> settings;

  AttachmentRecorder(MessageLifecycle lifecycle, Supplier<PipelineSettings> settings) {
    this.lifecycle = lifecycle;
    this.settings = settings;
  }

  /** Returns the file id of {@code remote} if {@link #stageFiles} stored it. */
  static Optional<String> findStagedFileId(Attachment.Remote remote) {
    return Optional.of(remote.locator()).filter(locator -> locator.startsWith(STAGED_PREFIX));
  }

  /**
   * Stores the inline {@code files} of the group's last fragment as pending downloads, so that they
   * are processed off the writer thread and survive a restart. Returns false if they exceed the
   * quota.
   */
  boolean stageFiles(Transaction transaction, MessageGroup group, List<FileData> files) {
    StoredMessage fragment = group.fragments().getLast();
    MessageContent content = fragment.content();
    List<Attachment.Remote> downloads = new ArrayList<>();
    for (FileData file : files) {
      String id = STAGED_PREFIX + fragment.number() + "-" + downloads.size();
      if (!tryStoreFile(transaction, fragment, id, file)) {
        recordQuotaExceeded(transaction, group, fragment, downloads);
        return false;
      }
      downloads.add(new Attachment.Remote(file.name(), file.mediaType(), file.bytes().length, id));
    }
    downloads.addAll(content.downloads());
    lifecycle.updateContent(
        transaction, group, fragment, content.withFiles(content.files(), downloads));
    return true;
  }

  /**
   * Replaces the pending download {@code remote} with {@code result}. Returns false if it exceeds
   * the quota.
   */
  boolean recordResult(
      Transaction transaction,
      MessageGroup group,
      long messageNumber,
      Attachment.Remote remote,
      AttachmentProcessor.Result result) {
    StoredMessage fragment = group.findFragment(messageNumber).orElseThrow();
    MessageContent content = fragment.content();
    List<StoredFile> files = new ArrayList<>(content.files());
    List<Attachment.Remote> downloads = new ArrayList<>(content.downloads());
    downloads.remove(remote);
    deleteStagedFile(transaction, fragment, remote);
    String quotedName = Excerpts.toCodeSpan(remote.name());
    switch (result) {
      case AttachmentProcessor.Usable(FileData file, FileData pdfText, String warning) -> {
        var stored =
            new StoredFile(
                messageNumber + "-" + files.size(),
                file.name(),
                file.mediaType(),
                file.bytes().length);
        if (!tryStoreFile(transaction, fragment, stored.id(), file)
            || (pdfText != null
                && !tryStoreFile(transaction, fragment, stored.toTextFile().id(), pdfText))) {
          recordQuotaExceeded(transaction, group, fragment, downloads);
          return false;
        }
        files.add(stored);
        if (!warning.isEmpty()) {
          recordNotice(
              transaction, group, "Read only part of %s: %s.".formatted(quotedName, warning));
        }
      }
      case AttachmentProcessor.Transcript(String text) ->
          content =
              content.withNote(
                  "[Transcript of the audio %s]\n%s\n[End of the transcript]"
                      .formatted(quotedName, text));
      case AttachmentProcessor.Unreadable(String reason, _) -> {
        recordNotice(transaction, group, "Could not read %s: %s.".formatted(quotedName, reason));
        if (!content.text().isBlank()) {
          content = content.withNote("[An attachment could not be read: " + reason + "]");
        }
      }
    }
    lifecycle.updateContent(transaction, group, fragment, content.withFiles(files, downloads));
    return true;
  }

  private boolean tryStoreFile(
      Transaction transaction, StoredMessage fragment, String id, FileData file) {
    return AttachmentQuota.tryStoreFile(transaction, fragment, id, file, settings.get().limits());
  }

  private void recordNotice(Transaction transaction, MessageGroup group, String notice) {
    transaction
        .tables()
        .messageEvents()
        .append(group.number(), new MessageEvent.AttachmentNotice(transaction.now(), notice));
    lifecycle.sendNotice(transaction, group, notice);
  }

  /** The note survives a restart before the group completes, which the caller's flag does not. */
  private void recordQuotaExceeded(
      Transaction transaction,
      MessageGroup group,
      StoredMessage fragment,
      List<Attachment.Remote> abandoned) {
    abandoned.forEach(remote -> deleteStagedFile(transaction, fragment, remote));
    MessageContent content = fragment.content();
    lifecycle.updateContent(
        transaction,
        group,
        fragment,
        content
            .withNote("[An attachment exceeded the sender's storage limit]")
            .withFiles(content.files(), List.of()));
  }

  private static void deleteStagedFile(
      Transaction transaction, StoredMessage fragment, Attachment.Remote remote) {
    findStagedFileId(remote)
        .ifPresent(id -> transaction.tables().files().delete(fragment.sessionKey(), id));
  }
}
