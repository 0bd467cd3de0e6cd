package dev.laneway.support.markdown;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.channel.Chunk;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class MarkdownPropertiesTest {
  private static final String SEED = "20270102";
  private static final Pattern TAG = Pattern.compile("<(/?)([A-Z_]+)[^>]*>");

  /** Greek letters and this emoji are never markup, so each must appear in the output. */
  private static final Pattern PAYLOAD = Pattern.compile("[α-ω😀]");

  @Provide
  Arbitrary<String> generateMarkdown() {
    return Arbitraries.of(
            "α",
            "βγ",
            "δεζ ",
            "ηθικλμνξοπρστυφχψω",
            "😀",
            " ",
            "  ",
            "\n",
            "\n\n",
            "\r\n",
            "\t",
            "*",
            "**",
            "_",
            "~~",
            "`",
            "\n```\n",
            "\n```java\n",
            "\n> ",
            "\n- ",
            "\n  - ",
            "\n1. ",
            "\n# ",
            "\n---\n",
            "\n    ",
            "[",
            "]",
            "](https://a.example/b)",
            "<T>",
            "&",
            "\\",
            "|",
            ". ",
            "\n\n|a|b|\n|-|-|\n")
        .list()
        .ofMaxSize(80)
        .map(fragments -> String.join("", fragments));
  }

  @Property(seed = SEED)
  void render_anyInput_preservesTextAndOrder(
      @ForAll("generateMarkdown") String markdown,
      @ForAll Measure measure,
      @ForAll @IntRange(min = 1, max = 200) int limit) {
    List<Chunk> chunks = Markdown.render(markdown, new TagDialect(measure), limit);

    assertThat(extractPayload(chunks.stream().map(Chunk::plain)))
        .isEqualTo(extractPayload(Stream.of(markdown)));
    assertThat(
            extractPayload(
                chunks.stream().map(chunk -> requireNonNullElse(chunk.formatted(), chunk.plain()))))
        .isEqualTo(extractPayload(Stream.of(markdown)));
  }

  @Property(seed = SEED)
  void render_anyInput_chunksAreBalancedAndWithinLimit(
      @ForAll("generateMarkdown") String markdown,
      @ForAll Measure measure,
      @ForAll @IntRange(min = 100, max = 200) int limit) {
    TagDialect dialect = new TagDialect(measure);
    for (Chunk chunk : Markdown.render(markdown, dialect, limit)) {
      List<String> measured =
          measure.countsMarkup()
              ? List.of(chunk.formatted(), dialect.escape(chunk.plain()))
              : List.of(chunk.plain());
      assertThat(measured).allMatch(text -> measure.length(text) <= limit);
      assertThat(TAG.matcher(chunk.formatted()).replaceAll("")).isNotBlank();
      assertBalanced(chunk.formatted());
    }
  }

  @Property(seed = SEED)
  void render_smallLimit_removesOnlyWhitespaceAndKeepsCodePoints(
      @ForAll("generateMarkdown") String markdown, @ForAll @IntRange(min = 8, max = 60) int limit) {
    List<String> fragments = renderPlain(markdown, limit);

    assertThat(fragments)
        .allMatch(fragment -> StandardCharsets.UTF_8.newEncoder().canEncode(fragment));
    assertThat(String.join("", fragments).replaceAll("\\s", ""))
        .isEqualTo(String.join("", renderPlain(markdown, Integer.MAX_VALUE)).replaceAll("\\s", ""));
  }

  @Provide
  Arbitrary<String> generateInlineMarkup() {
    return Arbitraries.of(
            "a",
            "2",
            "b ",
            " ",
            "  ",
            "\t",
            "\u00a0",
            "\u3000",
            "\n",
            "  \n",
            "\\",
            "\n\n",
            "\n- ",
            "\n> ",
            "\n# ",
            "\n===\n",
            "\n   ",
            "*a b* ",
            "**a** ",
            "_a_ ",
            "`a b` ",
            "~~a b~~ ",
            "*",
            "_",
            "`",
            "[a b](https://a.example \"c d\") ",
            "[",
            "](b)",
            "!",
            "<b>",
            "</b>",
            "<br>",
            "<details>",
            "&amp;",
            "&#32;",
            "$x = y^2$ ",
            "main.py",
            "a.py b",
            "日本。")
        .list()
        .ofMaxSize(40)
        .map(fragments -> String.join("", fragments));
  }

  @Property(seed = SEED)
  void renderDocument_deferredInlines_equalsEagerParsing(
      @ForAll("generateInlineMarkup") String markdown,
      @ForAll @IntRange(min = 1, max = 20) int segmentLength) {
    String masked = SyntaxMask.maskSyntax(markdown);

    assertThat(
            BlockRenderer.renderDocument(
                Markdown.createDeferringParser(segmentLength).parse(masked), masked))
        .isEqualTo(
            BlockRenderer.renderDocument(
                Markdown.newParserBuilder().build().parse(masked), masked));
  }

  private static List<String> renderPlain(String markdown, int limit) {
    return Markdown.render(markdown, new PlainDialect(), limit).stream().map(Chunk::plain).toList();
  }

  private static String extractPayload(Stream<String> texts) {
    return texts
        .flatMap(text -> PAYLOAD.matcher(text).results())
        .map(match -> match.group())
        .collect(joining());
  }

  private static void assertBalanced(String formatted) {
    Deque<String> openTags = new ArrayDeque<>();
    for (Matcher tag = TAG.matcher(formatted); tag.find(); ) {
      if (tag.group(1).isEmpty()) {
        assertThat(openTags).doesNotContain(tag.group(2), "CODE", "CODE_BLOCK");
        openTags.push(tag.group(2));
      } else {
        assertThat(openTags.poll()).isEqualTo(tag.group(2));
      }
    }
    assertThat(openTags).isEmpty();
  }
}
