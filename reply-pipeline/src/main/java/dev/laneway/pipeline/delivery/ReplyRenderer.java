package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.OutboxRow.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts a reply's Markdown into preview chunks and outbox payloads. Thread-safe. */
final class ReplyRenderer {
  static final int MAX_PREVIEW_MESSAGES = 10;

  private ReplyRenderer() {}

  /** Renders the part of an incomplete reply that the outlet's streaming mode displays. */
  static List<Chunk> renderPreview(ConfiguredOutlet outlet, String markdown) {
    List<String> parts =
        outlet.getStreamingMode() == Streaming.BLOCK
            ? MarkdownBlocks.split(markdown, MAX_PREVIEW_MESSAGES).completed()
            : List.of(markdown);
    return renderEach(outlet, parts.stream())
        .limit(Math.min(MAX_PREVIEW_MESSAGES, outlet.maxChunks()))
        .toList();
  }

  /**
   * Returns the payloads of a complete reply: its text, followed by {@code files}.
   *
   * @param outlet null to store the text unrendered until its row reaches the head of the queue
   * @param previewed true if a preview may exist, whose block boundaries the reply must keep
   */
  static List<Payload> renderReply(
      @Nullable ConfiguredOutlet outlet,
      String markdown,
      List<StoredFile> files,
      boolean previewed) {
    List<Payload> payloads = new ArrayList<>();
    if (outlet != null) {
      renderText(outlet, markdown, previewed)
          .forEach(chunk -> payloads.add(new Payload.Text(chunk)));
    } else if (!markdown.isBlank()) {
      payloads.add(new Payload.Unrendered(markdown));
    }
    files.forEach(file -> payloads.add(new Payload.File(file.id(), file.name())));
    return payloads;
  }

  /** Renders at most {@code limits.answerChunks} chunks, followed by a notice if there are more. */
  static List<Chunk> renderText(ConfiguredOutlet outlet, String markdown, boolean previewed) {
    int maxChunks = outlet.maxChunks();
    List<Chunk> chunks =
        renderEach(outlet, splitReply(outlet, markdown, previewed)).limit(maxChunks + 1L).toList();
    if (chunks.size() <= maxChunks) {
      return chunks;
    }
    List<Chunk> notice = outlet.render(AnswerTruncator.formatNotice(maxChunks, "messages"));
    return Stream.concat(chunks.stream().limit(maxChunks), notice.stream()).toList();
  }

  private static Stream<String> splitReply(
      ConfiguredOutlet outlet, String markdown, boolean previewed) {
    if (outlet.getStreamingMode() != Streaming.BLOCK || !previewed) {
      return Stream.of(markdown);
    }
    MarkdownBlocks blocks = MarkdownBlocks.split(markdown, MAX_PREVIEW_MESSAGES);
    return Stream.concat(blocks.completed().stream(), Stream.of(blocks.remainder()));
  }

  private static Stream<Chunk> renderEach(ConfiguredOutlet outlet, Stream<String> parts) {
    return parts.flatMap(part -> outlet.render(part).stream());
  }
}
