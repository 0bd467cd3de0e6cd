package dev.laneway.support.markdown;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.node.BlockQuote;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.LinkReferenceDefinition;
import org.commonmark.node.ListBlock;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.ThematicBreak;

/** Renders block nodes as lines of text that any chat client can display. */
final class BlockRenderer {
  /** Limits list indentation to keep text readable on narrow screens. */
  private static final int MAX_INDENT = 16;

  private static final Pattern LANGUAGE_NAME = Pattern.compile("[\\w+#.-]{0,24}");
  private static final Pattern ITEM_NUMBER = Pattern.compile("\\d+");

  private final String source;
  private final DocumentBuilder builder = new DocumentBuilder();
  private final InlineRenderer inlineRenderer;
  private boolean quoted;
  private int indent;

  /** The markers of list items whose first block has not been rendered yet. */
  private String pendingMarkers = "";

  private BlockRenderer(String source) {
    this.source = source;
    this.inlineRenderer = new InlineRenderer(source.length());
  }

  static MarkedDocument renderDocument(Node root, String source) {
    BlockRenderer renderer = new BlockRenderer(source);
    renderer.renderChildren(root, 2);
    return renderer.builder.build();
  }

  private void renderChildren(Node parent, int newlineCount) {
    for (Node node = parent.getFirstChild(); node != null; node = node.getNext()) {
      if (node.getPrevious() != null) {
        builder.requestNewlines(newlineCount);
      }
      renderBlock(node);
    }
  }

  private void renderBlock(Node node) {
    switch (node) {
      case Heading _ ->
          renderParagraph(() ->
              builder.appendStyled(
                  Style.BOLD, "", () -> inlineRenderer.renderChildren(node, builder)));
      case BlockQuote _ -> {
        boolean wasQuoted = quoted;
        quoted = true;
        renderChildren(node, 2);
        quoted = wasQuoted;
      }
      case ListBlock list -> renderList(list);
      case FencedCodeBlock code ->
          renderCodeBlock(code.getLiteral(), requireNonNullElse(code.getInfo(), ""));
      case IndentedCodeBlock code -> renderCodeBlock(code.getLiteral(), "");
      case ThematicBreak _ -> renderParagraph(() -> builder.appendText("———"));
      case TableBlock table when TableRenderer.hasSurplusCells(getSourceText(table)) ->
          renderCodeBlock(getSourceText(table), "");
      case TableBlock table -> renderTable(TableRenderer.of(table, inlineRenderer));
      // Models use this syntax for footnotes, which may be unreferenced.
      case LinkReferenceDefinition definition ->
          renderParagraph(() -> builder.appendText(getSourceText(definition)));
      default -> renderParagraph(() -> inlineRenderer.renderChildren(node, builder));
    }
  }

  private void renderParagraph(Runnable contentWriter) {
    String prefix =
        " ".repeat(Math.clamp(indent - pendingMarkers.length(), 0, MAX_INDENT)) + pendingMarkers;
    pendingMarkers = "";
    builder.appendBlock(quoted, prefix, contentWriter);
  }

  private void renderList(ListBlock list) {
    int newlineCount = list.isTight() ? 1 : 2;
    int index = 0;
    for (Node item = list.getFirstChild(); item != null; item = item.getNext(), index++) {
      if (index > 0) {
        builder.requestNewlines(newlineCount);
      }
      String marker =
          list instanceof OrderedList ordered ? formatItemNumber(ordered, item, index) : "• ";
      pendingMarkers += marker;
      indent += marker.length();
      renderChildren(item, newlineCount);
      flushMarkers();
      indent -= marker.length();
    }
  }

  /**
   * Preserves the source number, which may be a year. Only a list of repeated "1." items is
   * renumbered.
   */
  private String formatItemNumber(OrderedList list, Node item, int index) {
    int startNumber = requireNonNullElse(list.getMarkerStartNumber(), 1);
    Matcher digits =
        ITEM_NUMBER
            .matcher(source)
            .region(item.getSourceSpans().getFirst().getInputIndex(), source.length());
    String sourceNumber = digits.find() ? digits.group() : "1";
    return (startNumber == 1 && sourceNumber.equals("1") ? String.valueOf(index + 1) : sourceNumber)
        + list.getMarkerDelimiter()
        + " ";
  }

  private void flushMarkers() {
    if (!pendingMarkers.isEmpty()) {
      renderParagraph(() -> {});
    }
  }

  /** Renders code without indentation, because few platforms support it inside a list or quote. */
  private void renderCodeBlock(String code, String info) {
    boolean isLanguage = LANGUAGE_NAME.matcher(info).matches() && !code.isBlank();
    if (!isLanguage && !info.isEmpty()) {
      renderParagraph(() -> builder.appendText(info));
    }
    flushMarkers();
    builder.appendBlock(
        false,
        "",
        () ->
            builder.appendStyled(
                Style.CODE_BLOCK,
                isLanguage ? info : "",
                () -> builder.appendText(code.stripTrailing())));
  }

  private void renderTable(TableRenderer table) {
    if (table.fitsAsGrid()) {
      renderCodeBlock(table.renderGrid(), "");
      return;
    }
    int newlineCount = 0;
    for (Runnable row : table.createRowWriters(builder)) {
      builder.requestNewlines(newlineCount);
      renderParagraph(row);
      newlineCount = 2;
    }
  }

  private String getSourceText(Node block) {
    return block.getSourceSpans().stream()
        .map(
            span -> source.substring(span.getInputIndex(), span.getInputIndex() + span.getLength()))
        .collect(joining("\n"));
  }
}
