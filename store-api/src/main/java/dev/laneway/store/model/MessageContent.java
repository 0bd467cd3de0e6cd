package dev.laneway.store.model;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.StoredFile;
import java.util.List;

/**
 * The text and attachments of a message.
 *
 * @param quote the replied-to message, formatted for the model; empty if none
 * @param downloads the attachments that are not downloaded yet
 * @param album the platform's album id; empty if none
 */
public record MessageContent(
    String text,
    String quote,
    List<StoredFile> files,
    List<Attachment.Remote> downloads,
    String album) {
  private static final int OVERHEAD_BYTES = 2048;

  public static MessageContent of(String text) {
    return new MessageContent(text, "", List.of(), List.of(), "");
  }

  public MessageContent withText(String text) {
    return new MessageContent(text, quote, files, downloads, album);
  }

  public MessageContent withFiles(List<StoredFile> files, List<Attachment.Remote> downloads) {
    return new MessageContent(text, quote, files, downloads, album);
  }

  /** Appends {@code note} to the context that precedes the text in the prompt. */
  public MessageContent withNote(String note) {
    return new MessageContent(text, (quote + "\n" + note).strip(), files, downloads, album);
  }

  /** Inserts {@code note} at the start of the context that precedes the text in the prompt. */
  public MessageContent withLeadingNote(String note) {
    return new MessageContent(text, (note + "\n" + quote).strip(), files, downloads, album);
  }

  /** Returns the estimated heap size of a queued message with this content. */
  public long estimateBytes() {
    return OVERHEAD_BYTES + (long) Character.BYTES * (text.length() + quote.length());
  }

  /** Returns true if there is no text, quote, file or pending download. */
  public boolean isEmpty() {
    return text.isBlank() && quote.isEmpty() && files.isEmpty() && downloads.isEmpty();
  }
}
