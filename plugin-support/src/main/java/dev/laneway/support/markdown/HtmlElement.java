package dev.laneway.support.markdown;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.jspecify.annotations.Nullable;

/**
 * A pair of inline formatting tags. Other tags, such as the {@code <T>} of a generic type, are
 * text.
 *
 * @param name the tag name in lower case
 * @param url the {@code href} of a link; otherwise empty
 */
record HtmlElement(String name, String url, Node closingTag) {
  /** Bounds both the search for a closing tag and the nesting depth. */
  private static final int MAX_CHILD_COUNT = 24;

  private static final Pattern OPENING_TAG =
      Pattern.compile(
          "(?i)<(b|strong|summary|i|em|s|del|code|kbd|sub|sup|u|ins|mark|small)>|<(a)"
              + " href=\"([^\"]*)\">");
  private static final Pattern LINE_BREAK = Pattern.compile("(?i)<br ?/?>");
  private static final Pattern DETAILS_TAG = Pattern.compile("(?i)</?details(?: open)?>");

  /** Returns the element that {@code tag} opens, if it closes before the sibling {@code end}. */
  static @Nullable HtmlElement findElement(HtmlInline tag, @Nullable Node end) {
    Matcher opening = OPENING_TAG.matcher(tag.getLiteral());
    if (!opening.matches() || isFollowedBySpace(tag)) {
      return null;
    }
    boolean isLink = opening.group(1) == null;
    String name = opening.group(isLink ? 2 : 1).toLowerCase(Locale.ROOT);
    Node node = tag.getNext();
    for (int count = 0; node != null && !node.equals(end) && count <= MAX_CHILD_COUNT; count++) {
      if (node instanceof HtmlInline html
          && html.getLiteral().equalsIgnoreCase("</" + name + ">")) {
        return count == 0 ? null : new HtmlElement(name, isLink ? opening.group(3) : "", node);
      }
      node = node.getNext();
    }
    return null;
  }

  /** Returns true for a {@code <br>}, unless a sentence mentions it as a word. */
  static boolean isLineBreak(HtmlInline tag) {
    return LINE_BREAK.matcher(tag.getLiteral()).matches()
        && (tag.getParent() instanceof TableCell
            || !(tag.getPrevious() instanceof Text before && before.getLiteral().endsWith(" ")));
  }

  /**
   * Returns true for a {@code <details>} tag at the start of a line, which chats cannot display.
   */
  static boolean isDetailsTag(HtmlInline tag) {
    return DETAILS_TAG.matcher(tag.getLiteral()).matches()
        && !(tag.getPrevious() instanceof Text)
        && !isFollowedBySpace(tag);
  }

  private static boolean isFollowedBySpace(Node tag) {
    return tag.getNext() instanceof Text after && after.getLiteral().startsWith(" ");
  }
}
