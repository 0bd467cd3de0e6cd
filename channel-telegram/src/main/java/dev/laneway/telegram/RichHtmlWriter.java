package dev.laneway.telegram;

import static dev.laneway.telegram.TelegramHtml.escapeHtml;

import java.util.Locale;
import java.util.regex.Pattern;
import org.commonmark.ext.gfm.strikethrough.Strikethrough;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TableRow;
import org.commonmark.node.BlockQuote;
import org.commonmark.node.BulletList;
import org.commonmark.node.Code;
import org.commonmark.node.Emphasis;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HardLineBreak;
import org.commonmark.node.Heading;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Link;
import org.commonmark.node.ListItem;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.Paragraph;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;
import org.commonmark.node.Text;
import org.commonmark.node.ThematicBreak;

/**
 * Writes one Markdown block as the HTML of a rich message. Raw HTML becomes text and an image
 * becomes a link, so the output cannot mention a user or make Telegram fetch a URL.
 */
final class RichHtmlWriter {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_COLUMNS = 20;
  private static final Pattern LINK_TARGET = Pattern.compile("(?i)(https?://|mailto:)\\S+");
  private static final Pattern BARE_URL = Pattern.compile("https?://[^\\s<>\"]*[\\w/=#]");

  /**
   * A block's HTML.
   *
   * @param elementCount an upper bound on the blocks that Telegram counts
   * @param needsRichMessage true if it has a table, a heading or a formula
   * @param withinLimits false if it exceeds Telegram's limits on nesting or columns
   */
  record Block(String html, int elementCount, boolean needsRichMessage, boolean withinLimits) {}

  private final StringBuilder html = new StringBuilder();
  private int elementCount;
  private int depth;
  private boolean inLink;
  private boolean needsRichMessage;
  private boolean withinLimits = true;

  private RichHtmlWriter() {}

  static Block writeBlock(Node node) {
    var writer = new RichHtmlWriter();
    writer.writeNode(node);
    return new Block(
        writer.html.toString(), writer.elementCount, writer.needsRichMessage, writer.withinLimits);
  }

  private void writeNode(Node node) {
    needsRichMessage |=
        node instanceof TableBlock
            || node instanceof Heading
            || node instanceof FormulaParser.Formula;
    switch (node) {
      case Text text -> writeText(text.getLiteral());
      case HtmlInline raw when raw.getLiteral().matches("(?i)<br ?/?>") -> html.append("<br>");
      case HtmlInline raw -> writeText(raw.getLiteral());
      // Telegram ignores a newline outside <pre>.
      case SoftLineBreak _, HardLineBreak _ -> html.append("<br>");
      case ThematicBreak _ -> {
        elementCount++;
        html.append("<hr/>");
      }
      case Code code -> writeLiteral("code", "", code.getLiteral());
      case FormulaParser.Formula formula -> writeLiteral("tg-math", "", formula.source);
      case FencedCodeBlock code -> writeCodeBlock(code.getInfo(), code.getLiteral());
      case IndentedCodeBlock code -> writeCodeBlock("", code.getLiteral());
      case Paragraph _
          when node.getFirstChild() instanceof FormulaParser.Formula formula
              && formula.display
              && formula.getNext() == null -> {
        needsRichMessage = true;
        writeLiteral("tg-math-block", "", formula.source);
      }
      case Paragraph _ -> writeElement("p", "", node);
      case Heading heading -> writeElement("h" + heading.getLevel(), "", node);
      case StrongEmphasis _ -> writeElement("b", "", node);
      case Emphasis _ -> writeElement("i", "", node);
      case Strikethrough _ -> writeElement("s", "", node);
      case BlockQuote _ -> writeElement("blockquote", "", node);
      case BulletList _ -> writeElement("ul", "", node);
      case OrderedList list ->
          writeElement("ol", " start=\"" + list.getMarkerStartNumber() + "\"", node);
      case ListItem _ -> writeElement("li", "", node);
      case TableBlock _ -> writeElement("table", " bordered", node);
      case TableRow _ -> writeTableRow(node);
      case TableCell cell ->
          writeElement(cell.isHeader() ? "th" : "td", formatAlignment(cell), node);
      case Link link -> writeLink(link.getDestination(), node);
      case Image image -> writeLink(image.getDestination(), node);
      default -> writeChildren(node);
    }
  }

  /** Links bare URLs, because entity detection is off to disable mentions. */
  private void writeText(String text) {
    int position = 0;
    for (var url = BARE_URL.matcher(inLink ? "" : text); url.find(); position = url.end()) {
      html.append(escapeHtml(text.substring(position, url.start())));
      writeLiteral("a", formatHref(url.group()), url.group());
    }
    html.append(escapeHtml(text.substring(position)));
  }

  private void writeLink(String target, Node label) {
    if (label.getFirstChild() == null) {
      writeText(target);
    } else if (inLink || !LINK_TARGET.matcher(target).matches()) {
      writeChildren(label);
    } else {
      inLink = true;
      writeElement("a", formatHref(target), label);
      inLink = false;
    }
  }

  private void writeCodeBlock(String language, String code) {
    html.append("<pre>");
    writeLiteral(
        "code",
        language.matches("[\\w+#-]{1,32}") ? " class=\"language-" + language + "\"" : "",
        code.stripTrailing());
    html.append("</pre>");
  }

  private void writeTableRow(Node row) {
    int columnCount = 0;
    for (Node cell = row.getFirstChild(); cell != null; cell = cell.getNext()) {
      columnCount++;
    }
    withinLimits &= columnCount <= MAX_COLUMNS;
    writeElement("tr", "", row);
    // Cells are not blocks.
    elementCount -= columnCount;
  }

  private void writeElement(String tag, String attributes, Node parent) {
    elementCount++;
    withinLimits &= ++depth < MAX_DEPTH;
    html.append('<').append(tag).append(attributes).append('>');
    writeChildren(parent);
    html.append("</").append(tag).append('>');
    depth--;
  }

  private void writeLiteral(String tag, String attributes, String text) {
    elementCount++;
    html.append("<" + tag + attributes + ">" + escapeHtml(text) + "</" + tag + ">");
  }

  private void writeChildren(Node parent) {
    for (Node child = parent.getFirstChild(); child != null; child = child.getNext()) {
      writeNode(child);
    }
  }

  private static String formatHref(String url) {
    return " href=\"" + escapeHtml(url).replace("\"", "&quot;") + "\"";
  }

  private static String formatAlignment(TableCell cell) {
    return cell.getAlignment() == null
        ? ""
        : " align=\"" + cell.getAlignment().name().toLowerCase(Locale.ROOT) + "\"";
  }
}
