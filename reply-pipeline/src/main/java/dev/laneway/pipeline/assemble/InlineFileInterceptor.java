package dev.laneway.pipeline.assemble;

import com.google.common.base.Utf8;
import com.google.common.primitives.Bytes;
import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.pipeline.api.AttachmentProcessor.Unreadable;
import dev.laneway.pipeline.api.AttachmentProcessor.Usable;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.pipeline.api.settings.InterceptorChain.RejectedTextException;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.spi.InterceptedText.Kind;
import dev.laneway.store.model.MessageSource;
import java.util.List;
import java.util.Optional;

/**
 * Passes the inline files of one message through the interceptors. They are stored with their
 * message, so a document's text is extracted first, and only that text is stored. It blocks.
 */
public record InlineFileInterceptor(
    InterceptorChain chain, AttachmentProcessor processor, String agentId, MessageSource source) {
  /**
   * Marks the locator of a placeholder, whose remainder is the reason why its file is unreadable.
   */
  private static final String UNREADABLE_PREFIX = "laneway-unreadable:";

  /** Returns the result for {@code remote} if it is a placeholder. */
  static Optional<Unreadable> findUnreadable(Attachment.Remote remote) {
    return Optional.of(remote.locator())
        .filter(locator -> locator.startsWith(UNREADABLE_PREFIX))
        .map(locator -> new Unreadable(locator.substring(UNREADABLE_PREFIX.length()), false));
  }

  /** Returns an attachment without content, which is reported as unreadable with {@code reason}. */
  public static Attachment createPlaceholder(String name, String reason) {
    return new Attachment.Remote(name, "application/octet-stream", 1, UNREADABLE_PREFIX + reason);
  }

  /** Returns the attachments to store instead of {@code original}. */
  public List<Attachment> interceptFile(FileData original)
      throws RejectedTextException, InterruptedException {
    String name = chain.interceptText(Kind.FILE_NAME, original.name(), source);
    var file = new FileData(name, original.mediaType(), original.bytes());
    if (!chain.interceptsKind(Kind.ATTACHMENT) || !needsExtraction(file)) {
      return List.of(new Attachment.Inline(chain.interceptFile(Kind.ATTACHMENT, file, source)));
    }
    return switch (AttachmentInterceptor.interceptResult(
        chain, processor.processAttachment(agentId, file), source)) {
      case Unreadable(String reason, _) -> List.of(createPlaceholder(name, reason));
      case Usable(FileData text, FileData pdfText, String warning)
          when pdfText == null && !text.isImage() ->
          warning.isEmpty()
              ? List.of(new Attachment.Inline(text))
              : List.of(
                  new Attachment.Inline(text),
                  createPlaceholder(name, "part of it was skipped: " + warning));
      // An image, audio, or a PDF whose text the interceptors accepted unchanged.
      default -> List.of(new Attachment.Inline(file));
    };
  }

  /** UTF-16 without a byte order mark can be well-formed UTF-8, but has NUL bytes. */
  private static boolean needsExtraction(FileData file) {
    return !file.isImage()
        && !file.mediaType().startsWith("audio/")
        && (file.isPdf()
            || !Utf8.isWellFormed(file.bytes())
            || Bytes.contains(file.bytes(), (byte) 0));
  }
}
