package dev.laneway.pipeline.assemble;

import dev.laneway.pipeline.api.AttachmentProcessor.Result;
import dev.laneway.pipeline.api.AttachmentProcessor.Transcript;
import dev.laneway.pipeline.api.AttachmentProcessor.Unreadable;
import dev.laneway.pipeline.api.AttachmentProcessor.Usable;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.spi.InterceptedText.Kind;
import dev.laneway.store.model.MessageSource;
import java.util.Arrays;

/** Passes the text of a processed attachment through the interceptors. */
final class AttachmentInterceptor {
  private AttachmentInterceptor() {}

  static Result interceptResult(InterceptorChain chain, Result result, MessageSource source)
      throws InterruptedException {
    try {
      return switch (result) {
        case Unreadable _ -> result;
        case Transcript(String text) ->
            new Transcript(chain.interceptText(Kind.ATTACHMENT, text, source));
        case Usable usable -> interceptUsable(chain, usable, source);
      };
    } catch (InterceptorChain.RejectedTextException e) {
      return new Unreadable(e.getReason(), false);
    }
  }

  private static Usable interceptUsable(InterceptorChain chain, Usable usable, MessageSource source)
      throws InterceptorChain.RejectedTextException, InterruptedException {
    FileData pdfText = usable.pdfText();
    if (pdfText == null) {
      return new Usable(
          chain.interceptFile(Kind.ATTACHMENT, usable.file(), source), null, usable.warning());
    }
    // A PDF cannot be rewritten, so its rewritten text replaces it.
    FileData accepted = chain.interceptFile(Kind.ATTACHMENT, pdfText, source);
    return Arrays.equals(accepted.bytes(), pdfText.bytes())
        ? usable
        : new Usable(accepted, null, usable.warning());
  }
}
