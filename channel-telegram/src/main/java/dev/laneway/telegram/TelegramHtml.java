package dev.laneway.telegram;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.Markup;
import dev.laneway.support.markdown.Measure;
import dev.laneway.support.markdown.Style;
import dev.laneway.support.markdown.StyledText;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Renders the HTML subset that the Bot API parses. */
final class TelegramHtml implements Markup {
  /**
   * Matches a mention, which notifies the user unless it is in code. A partial name at the end of a
   * fragment also matches, because it may continue in the next styled range.
   */
  private static final Pattern USERNAME = Pattern.compile("(?<![\\w/])@(\\w{3,32}|\\w*\\z)");

  /** Telegram drops entities beyond this count, including link URLs. */
  private static final int MAX_ENTITIES = 100;

  private static final int MAX_RAW_BYTES = 32 * 1024;

  static List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, new TelegramHtml(), limit);
  }

  static Stream<MatchResult> findUsernames(String text) {
    return text.contains("@") ? USERNAME.matcher(text).results() : Stream.empty();
  }

  @Override
  public Measure measure() {
    return Measure.VISIBLE_CHARACTERS;
  }

  @Override
  public String escape(String text) {
    String html = escapeHtml(text);
    return text.contains("@") ? USERNAME.matcher(html).replaceAll("<code>$0</code>") : html;
  }

  @Override
  public String wrap(Style style, String inner, String detail) {
    return switch (style) {
      case BOLD -> "<b>" + inner + "</b>";
      case ITALIC -> "<i>" + inner + "</i>";
      case STRIKETHROUGH -> "<s>" + inner + "</s>";
      case CODE -> "<code>" + escapeHtml(inner) + "</code>";
      case CODE_BLOCK ->
          detail.isEmpty()
              ? "<pre>" + escapeHtml(inner) + "</pre>"
              : "<pre><code class=\"language-"
                  + detail
                  + "\">"
                  + escapeHtml(inner)
                  + "</code></pre>";
      case LINK -> "<a href=\"" + escapeHtml(detail) + "\">" + stripCodeTags(inner) + "</a>";
      case QUOTE -> "<blockquote>" + inner + "</blockquote>";
    };
  }

  @Override
  public double load(StyledText text, String formatted) {
    double entityCount = text.ranges().size() + findUsernames(text.text()).count();
    double byteCount = Measure.RAW_BYTES.length(formatted);
    return Math.max(entityCount / MAX_ENTITIES, byteCount / MAX_RAW_BYTES);
  }

  /** Removes code tags from {@code label}, because Telegram does not allow code inside a link. */
  private static String stripCodeTags(String label) {
    return label.replace("<code>", "").replace("</code>", "");
  }

  static String escapeHtml(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
