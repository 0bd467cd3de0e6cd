package dev.laneway.support.markdown;

import dev.laneway.plugin.channel.Chunk;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.commonmark.ext.gfm.strikethrough.StrikethroughExtension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.Block;
import org.commonmark.node.BlockQuote;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.ListBlock;
import org.commonmark.node.Node;
import org.commonmark.node.ThematicBreak;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;
import org.commonmark.parser.beta.InlineContentParserFactory;

/** Renders Markdown in a platform's dialect and splits it into messages. */
public final class Markdown {
  /** Deeper nesting is parsed as text, which bounds the recursion depth of rendering. */
  private static final int MAX_NESTING = 32;

  /**
   * In precedence order, which determines whether {@code * * *} is a thematic break or a list. HTML
   * blocks are disabled so that a line starting with {@code <T>} is a paragraph.
   */
  private static final List<Class<? extends Block>> BLOCK_TYPES =
      List.of(
          BlockQuote.class,
          Heading.class,
          FencedCodeBlock.class,
          ThematicBreak.class,
          ListBlock.class,
          IndentedCodeBlock.class);

  private static final Parser PARSER =
      newParserBuilder().extensions(List.of(TablesExtension.create())).build();
  private static final Parser PARSER_WITHOUT_TABLES = newParserBuilder().build();
  private static final int SEGMENT_LENGTH = 1024;

  private Markdown() {}

  /**
   * Renders {@code markdown} as chunks in linear time. Returns an empty list if it is blank.
   *
   * <p>Each chunk has balanced markup and is within {@code limit} in both forms. Splits occur at
   * block boundaries if possible, then at line, sentence or word boundaries, and inside a grapheme
   * cluster only if it exceeds the limit. Only markup and the whitespace at a split are removed.
   *
   * @param limit the maximum chunk length, in the dialect's {@link Measure}
   */
  public static List<Chunk> render(String markdown, Dialect dialect, int limit) {
    return new ChunkSplitter(parseDocument(markdown), dialect, limit).splitDocument();
  }

  /**
   * Parses {@code markdown} with the limits of {@link #render}, for a platform that displays tables
   * and headings natively. Blocks have source spans.
   */
  public static Node parseTree(String markdown, InlineContentParserFactory inlineSyntax) {
    return newParserBuilder()
        .extensions(
            TableRenderer.isWithinCellLimit(markdown)
                ? List.of(TablesExtension.create())
                : List.of())
        .customInlineContentParserFactory(inlineSyntax)
        .build()
        .parse(markdown);
  }

  private static MarkedDocument parseDocument(String markdown) {
    String masked = SyntaxMask.maskSyntax(markdown);
    MarkedDocument document =
        BlockRenderer.renderDocument(selectParser(masked).parse(masked), masked);
    // Input that consists only of markup, such as "#", must still produce a message.
    return document.text().isBlank() ? MarkedDocument.ofPlainText(markdown) : document;
  }

  private static Parser selectParser(String markdown) {
    if (markdown.contains("|") && TableRenderer.isWithinCellLimit(markdown)) {
      return PARSER;
    }
    return DeferredInlines.isApplicable(markdown)
        ? createDeferringParser(SEGMENT_LENGTH)
        : PARSER_WITHOUT_TABLES;
  }

  /** Returns a parser of blocks whose content is {@link DeferredInlines}. */
  static Parser createDeferringParser(int segmentLength) {
    Parser inlineParser = newParserBuilder().enabledBlockTypes(Set.of()).build();
    return newParserBuilder()
        .inlineParserFactory(_ ->
            (lines, block) ->
                block.appendChild(
                    new DeferredInlines(lines.getContent(), inlineParser, segmentLength)))
        .build();
  }

  static Parser.Builder newParserBuilder() {
    return Parser.builder()
        // A single tilde usually means "approximately", not strikethrough.
        .extensions(List.of(StrikethroughExtension.builder().requireTwoTildes(true).build()))
        .enabledBlockTypes(new LinkedHashSet<>(BLOCK_TYPES))
        .maxOpenBlockParsers(MAX_NESTING)
        .maxInlineNesting(MAX_NESTING)
        .includeSourceSpans(IncludeSourceSpans.BLOCKS);
  }
}
