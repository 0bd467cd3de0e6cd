package dev.laneway.support.markdown;

import java.util.regex.Pattern;
import org.commonmark.ext.gfm.strikethrough.Strikethrough;
import org.commonmark.node.Code;
import org.commonmark.node.Delimited;
import org.commonmark.node.Emphasis;
import org.commonmark.node.HardLineBreak;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;
import org.commonmark.node.Text;
import org.jspecify.annotations.Nullable;

/** Renders the inline nodes of a paragraph, heading or table cell. */
final class InlineRenderer {
  /** Other schemes could execute a script or notify a user, so they are rendered as plain text. */
  private static final Pattern SAFE_URL =
      Pattern.compile("(?i)(https?://|mailto:)[^\\s\\p{Cntrl}<>|\"]{1,2000}");

  private static final int BASE_URL_CHARACTER_LIMIT = 100_000;

  /** Limits the output size when a long reference link is used repeatedly. */
  private long remainingUrlCharacters;

  InlineRenderer(int sourceLength) {
    remainingUrlCharacters = 4L * sourceLength + BASE_URL_CHARACTER_LIMIT;
  }

  void renderChildren(Node parent, DocumentBuilder builder) {
    renderSiblings(parent.getFirstChild(), null, builder);
  }

  /** Renders the nodes from {@code first} up to but excluding {@code end}. */
  private void renderSiblings(@Nullable Node first, @Nullable Node end, DocumentBuilder builder) {
    Node node = first;
    while (node != null && !node.equals(end)) {
      HtmlElement element =
          node instanceof HtmlInline tag ? HtmlElement.findElement(tag, end) : null;
      if (element == null) {
        renderNode(node, builder);
        node = node.getNext();
      } else {
        renderElement(element, node.getNext(), builder);
        node = element.closingTag().getNext();
      }
    }
  }

  private void renderElement(HtmlElement element, Node firstChild, DocumentBuilder builder) {
    Runnable contentWriter = () -> renderSiblings(firstChild, element.closingTag(), builder);
    switch (element.name()) {
      case "b", "strong", "summary" -> builder.appendStyled(Style.BOLD, "", contentWriter);
      case "i", "em" -> builder.appendStyled(Style.ITALIC, "", contentWriter);
      case "s", "del" -> builder.appendStyled(Style.STRIKETHROUGH, "", contentWriter);
      case "code", "kbd" -> builder.appendStyled(Style.CODE, "", contentWriter);
      case "a" -> renderLabelAndUrl(contentWriter, SyntaxMask.unmaskSyntax(element.url()), builder);
      case "sub", "sup" -> {
        var content = new DocumentBuilder();
        renderSiblings(firstChild, element.closingTag(), content);
        String text = content.build().text();
        builder.appendText(
            element.name().equals("sup")
                ? LatexConverter.toSuperscript(text)
                : LatexConverter.toSubscript(text));
      }
      default -> contentWriter.run();
    }
  }

  private void renderNode(Node node, DocumentBuilder builder) {
    switch (node) {
      case Text text -> TextRenderer.renderText(text.getLiteral(), builder);
      case DeferredInlines content ->
          content.forEachSegment(segment -> renderChildren(segment, builder));
      case HtmlInline tag when HtmlElement.isLineBreak(tag) ->
          builder.appendText(tag.getNext() instanceof SoftLineBreak ? "" : "\n");
      case HtmlInline tag when HtmlElement.isDetailsTag(tag) -> {}
      case HtmlInline html -> builder.appendText(html.getLiteral());
      case SoftLineBreak _, HardLineBreak _ -> builder.appendText("\n");
      case Code code ->
          builder.appendStyled(Style.CODE, "", () -> builder.appendText(code.getLiteral()));
      case Delimited delimited when isArithmetic(node) -> {
        builder.appendText(delimited.getOpeningDelimiter());
        renderChildren(node, builder);
        builder.appendText(delimited.getClosingDelimiter());
      }
      case StrongEmphasis _ ->
          builder.appendStyled(Style.BOLD, "", () -> renderChildren(node, builder));
      case Emphasis _ ->
          builder.appendStyled(Style.ITALIC, "", () -> renderChildren(node, builder));
      case Strikethrough _ ->
          builder.appendStyled(Style.STRIKETHROUGH, "", () -> renderChildren(node, builder));
      case Link link -> renderLink(link, link.getDestination(), link.getTitle(), builder);
      case Image image -> renderLink(image, image.getDestination(), image.getTitle(), builder);
      default -> renderChildren(node, builder);
    }
  }

  /** Detects expressions such as {@code 2*3*4}, which CommonMark parses as emphasis. */
  private static boolean isArithmetic(Node emphasis) {
    return emphasis.getPrevious() instanceof Text before
        && emphasis.getFirstChild() instanceof Text inside
        && !before.getLiteral().isEmpty()
        && !inside.getLiteral().isEmpty()
        && isOperand(before.getLiteral().charAt(before.getLiteral().length() - 1))
        && isOperand(inside.getLiteral().charAt(0))
        && emphasis.getNext() instanceof Text after
        && !after.getLiteral().isEmpty()
        && isOperand(after.getLiteral().charAt(0));
  }

  private static boolean isOperand(char c) {
    return c < 128 && Character.isLetterOrDigit(c);
  }

  private void renderLink(
      Node link, String maskedUrl, @Nullable String title, DocumentBuilder builder) {
    String url = SyntaxMask.unmaskSyntax(maskedUrl);
    String caption = title == null || title.isEmpty() ? "" : " \"" + title + "\"";
    remainingUrlCharacters -= url.length() + caption.length();
    if (remainingUrlCharacters < 0) {
      renderChildren(link, builder);
      return;
    }

    if (link.getFirstChild() == null) {
      builder.appendText(url);
    } else if (url.isEmpty() || isAutolink(link, maskedUrl)) {
      renderChildren(link, builder);
    } else {
      renderLabelAndUrl(() -> renderChildren(link, builder), url, builder);
    }
    builder.appendText(caption);
  }

  private static void renderLabelAndUrl(Runnable labelWriter, String url, DocumentBuilder builder) {
    Runnable contentWriter =
        () -> {
          labelWriter.run();
          builder.appendText(MarkedDocument.formatUrlSuffix(url));
        };
    if (SAFE_URL.matcher(url).matches()) {
      builder.appendStyled(Style.LINK, url, contentWriter);
    } else {
      contentWriter.run();
    }
  }

  private static boolean isAutolink(Node link, String url) {
    return link.getFirstChild() instanceof Text label
        && (url.equals(label.getLiteral()) || url.equals("mailto:" + label.getLiteral()));
  }
}
