package dev.laneway.pipeline.assemble;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.AttachmentProcessor.Result;
import dev.laneway.pipeline.api.AttachmentProcessor.Transcript;
import dev.laneway.pipeline.api.AttachmentProcessor.Unreadable;
import dev.laneway.pipeline.api.AttachmentProcessor.Usable;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import org.junit.jupiter.api.Test;

final class AttachmentInterceptorTest {
  private static final MessageSource SOURCE =
      new MessageSource(
          new AccountId("chat", "default"),
          Address.of("1"),
          "1",
          "chat:ann",
          "Ann",
          Role.MEMBER,
          false);
  private static final FileData PDF =
      new FileData("a.pdf", "application/pdf", "%PDF secret".getBytes(UTF_8));

  private final InterceptorChain chain =
      new InterceptorChain() {
        @Override
        public boolean interceptsKind(InterceptedText.Kind kind) {
          return true;
        }

        @Override
        public int getPreviewHoldback() {
          return 0;
        }

        @Override
        public String interceptText(InterceptedText text) throws RejectedTextException {
          if (text.text().equals("forbidden")) {
            throw new RejectedTextException("it is forbidden", "");
          }
          return text.text().replace("secret", "[redacted]");
        }
      };

  @Test
  void interceptResult_transcript_isRewrittenOrUnreadable() throws InterruptedException {
    assertThat(interceptResult(new Transcript("a secret")))
        .isEqualTo(new Transcript("a [redacted]"));
    assertThat(interceptResult(new Transcript("forbidden")))
        .isEqualTo(new Unreadable("it is forbidden", false));
  }

  @Test
  void interceptResult_pdf_isReplacedOnlyByRewrittenText() throws InterruptedException {
    assertThat(interceptPdf("plain").file()).isSameAs(PDF);

    Usable rewritten = interceptPdf("a secret");
    assertThat(rewritten.file().bytes()).asString().isEqualTo("a [redacted]");
    assertThat(rewritten.pdfText()).isNull();
  }

  private Usable interceptPdf(String text) throws InterruptedException {
    return (Usable)
        interceptResult(
            new Usable(PDF, new FileData("a.pdf", "text/plain", text.getBytes(UTF_8)), ""));
  }

  private Result interceptResult(Result result) throws InterruptedException {
    return AttachmentInterceptor.interceptResult(chain, result, SOURCE);
  }
}
