package dev.laneway.pipeline.api;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.session.StoredFile;
import org.jspecify.annotations.Nullable;

/** Converts attachments to model input. It is called off the writer thread, and may block. */
public interface AttachmentProcessor {
  /** Passes images and text on unchanged, by their declared type. It is the default binding. */
  AttachmentProcessor PASS_THROUGH =
      (_, file) ->
          file.isImage() || file.mediaType().startsWith("text/")
              ? new Usable(file, null, "")
              : new Unreadable("only images and text files can be read", false);

  /** Converts {@code file}, which was sent to the agent {@code agentId}. */
  Result processAttachment(String agentId, FileData file) throws InterruptedException;

  /** The model input for an attachment, or the reason why there is none. */
  sealed interface Result {}

  /**
   * An attachment that is stored as a file.
   *
   * @param file an image, UTF-8 text or a PDF
   * @param pdfText the content of {@link StoredFile#toTextFile}; null unless {@code file} is a PDF
   * @param warning a clause that tells the sender what the model does not get; may be empty
   */
  record Usable(FileData file, @Nullable FileData pdfText, String warning) implements Result {}

  /** The speech in an audio attachment. */
  record Transcript(String text) implements Result {}

  /**
   * An attachment that yields no model input.
   *
   * @param reason a clause for the sender
   * @param retryable true if another attempt may succeed
   */
  record Unreadable(String reason, boolean retryable) implements Result {}
}
