package dev.laneway.pipeline.api.settings;

import com.google.common.base.Utf8;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.InboundMessage.Quote;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.plugin.spi.MessageOrigin;
import dev.laneway.store.model.MessageSource;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The plugins' interceptors, as the pipeline calls them. */
public interface InterceptorChain {
  InterceptorChain EMPTY =
      new InterceptorChain() {
        @Override
        public boolean interceptsKind(InterceptedText.Kind kind) {
          return false;
        }

        @Override
        public int getPreviewHoldback() {
          return 0;
        }

        @Override
        public String interceptText(InterceptedText text) {
          return text.text();
        }
      };

  /** Returns true if any interceptor receives texts of {@code kind}. It runs no plugin code. */
  boolean interceptsKind(InterceptedText.Kind kind);

  int getPreviewHoldback();

  /**
   * Returns the text to use. It blocks, so it must not be called on the writer thread. For {@code
   * TOOL_ARGUMENT}, the text is a call's whole JSON, whose values the interceptors receive.
   */
  String interceptText(InterceptedText text) throws RejectedTextException, InterruptedException;

  default String interceptText(InterceptedText.Kind kind, String text, MessageSource source)
      throws RejectedTextException, InterruptedException {
    return interceptsKind(kind)
        ? interceptText(new InterceptedText(kind, text, source.toOrigin()))
        : text;
  }

  /**
   * Intercepts the text of {@code quote} as {@code kind}, and the names of its sender and
   * attachments.
   */
  default Quote interceptQuote(InterceptedText.Kind kind, Quote quote, MessageOrigin origin)
      throws RejectedTextException, InterruptedException {
    List<Attachment.Remote> attachments = new ArrayList<>();
    for (Attachment.Remote remote : quote.attachments()) {
      attachments.add(interceptFileName(remote, origin));
    }
    String text = interceptText(new InterceptedText(kind, quote.text(), origin));
    return new Quote(
        interceptSender(quote.sender(), origin),
        quote.ours(),
        text,
        attachments,
        quote.originalId());
  }

  default Sender interceptSender(Sender sender, MessageOrigin origin)
      throws RejectedTextException, InterruptedException {
    return sender.withName(
        interceptText(
            new InterceptedText(InterceptedText.Kind.SENDER_NAME, sender.name(), origin)));
  }

  default Attachment.Remote interceptFileName(Attachment.Remote remote, MessageOrigin origin)
      throws RejectedTextException, InterruptedException {
    String name =
        interceptText(new InterceptedText(InterceptedText.Kind.FILE_NAME, remote.name(), origin));
    return new Attachment.Remote(name, remote.mediaType(), remote.size(), remote.locator());
  }

  /**
   * Intercepts the content of {@code file} if it is UTF-8 text, and returns any other file
   * unchanged.
   */
  default FileData interceptFile(InterceptedText.Kind kind, FileData file, MessageSource source)
      throws RejectedTextException, InterruptedException {
    if (!interceptsKind(kind) || file.isPdf() || !Utf8.isWellFormed(file.bytes())) {
      return file;
    }
    String text = new String(file.bytes(), StandardCharsets.UTF_8);
    String result = interceptText(kind, text, source);
    return result.equals(text)
        ? file
        : new FileData(file.name(), file.mediaType(), result.getBytes(StandardCharsets.UTF_8));
  }

  /** An interceptor rejected a text, threw or timed out. The message is a clause for the sender. */
  final class RejectedTextException extends Exception {
    private static final long serialVersionUID = 1;

    private final String detail;

    public RejectedTextException(String reason, String detail) {
      super(reason);
      this.detail = detail;
    }

    public String getReason() {
      return String.valueOf(getMessage());
    }

    /** Returns the remediation for the operator. */
    public String getDetail() {
      return detail;
    }
  }
}
