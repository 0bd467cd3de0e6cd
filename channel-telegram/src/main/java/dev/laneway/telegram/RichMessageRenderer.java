package dev.laneway.telegram;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.support.markdown.Markdown;
import java.util.ArrayList;
import java.util.List;
import org.commonmark.node.LinkReferenceDefinition;
import org.commonmark.node.Node;
import org.commonmark.node.SourceSpan;

/**
 * Renders an answer that has a table, a heading or a formula as rich messages. Each one is within
 * the limit of an ordinary message, because it is resent as one if Telegram rejects it.
 */
final class RichMessageRenderer {
  private static final int MAX_BLOCKS = 500;
  private static final int MAX_HTML_LENGTH = 32_768;

  private final List<Chunk> chunks = new ArrayList<>();
  private final StringBuilder html = new StringBuilder();
  private final StringBuilder plain = new StringBuilder();
  private final int limit;
  private int elementCount;

  private RichMessageRenderer(int limit) {
    this.limit = limit;
  }

  static List<Chunk> render(String markdown, int limit) {
    var renderer = new RichMessageRenderer(limit);
    boolean needsRichMessage = false;
    Node document = Markdown.parseTree(markdown, new FormulaParser());
    for (Node node = document.getFirstChild(); node != null; node = node.getNext()) {
      // The ordinary form of a single block would lose the targets of its reference links.
      if (node instanceof LinkReferenceDefinition || node.getSourceSpans().isEmpty()) {
        return TelegramHtml.render(markdown, limit);
      }
      RichHtmlWriter.Block block = RichHtmlWriter.writeBlock(node);
      needsRichMessage |= block.needsRichMessage();
      renderer.addBlock(block, TelegramHtml.render(getSource(markdown, node), limit));
    }
    renderer.flushChunk();
    return needsRichMessage ? renderer.chunks : TelegramHtml.render(markdown, limit);
  }

  private static String getSource(String markdown, Node block) {
    SourceSpan last = block.getSourceSpans().getLast();
    return markdown.substring(
        block.getSourceSpans().getFirst().getInputIndex(), last.getInputIndex() + last.getLength());
  }

  /** Adds {@code block}, or its {@code ordinary} chunks if it does not fit in one rich message. */
  private void addBlock(RichHtmlWriter.Block block, List<Chunk> ordinary) {
    if (ordinary.isEmpty()) {
      return;
    }
    String text = ordinary.getFirst().plain();
    boolean isEligible = ordinary.size() == 1 && block.withinLimits();
    if (!isEligible || !hasCapacity(block, text)) {
      flushChunk();
    }
    if (isEligible && hasCapacity(block, text)) {
      html.append(block.html());
      plain.append(plain.isEmpty() ? "" : "\n\n").append(text);
      elementCount += block.elementCount();
    } else {
      chunks.addAll(ordinary);
    }
  }

  private boolean hasCapacity(RichHtmlWriter.Block block, String text) {
    return plain.length() + (plain.isEmpty() ? 0 : 2) + text.length() <= limit
        && html.length() + block.html().length() <= MAX_HTML_LENGTH
        && elementCount + block.elementCount() <= MAX_BLOCKS;
  }

  private void flushChunk() {
    if (!plain.isEmpty()) {
      chunks.add(new Chunk(MessageBody.RICH_PREFIX + html, plain.toString()));
    }
    html.setLength(0);
    plain.setLength(0);
    elementCount = 0;
  }
}
