package dev.laneway.pipeline;

import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.plugin.FileData;
import java.nio.charset.StandardCharsets;

/** Transcribes audio as its bytes in UTF-8, and passes other attachments through. */
final class FakeAttachmentProcessor implements AttachmentProcessor {
  @Override
  public Result processAttachment(String agentId, FileData file) throws InterruptedException {
    return file.mediaType().startsWith("audio/")
        ? new Transcript(new String(file.bytes(), StandardCharsets.UTF_8))
        : PASS_THROUGH.processAttachment(agentId, file);
  }
}
