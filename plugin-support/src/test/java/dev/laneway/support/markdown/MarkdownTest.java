package dev.laneway.support.markdown;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.laneway.plugin.channel.Chunk;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MarkdownTest {
  private static final Dialect TAG_DIALECT = new TagDialect(Measure.VISIBLE_CHARACTERS);

  private static List<String> renderFormatted(String markdown, int limit) {
    return Markdown.render(markdown, TAG_DIALECT, limit).stream().map(Chunk::formatted).toList();
  }

  private static List<String> renderPlain(String markdown, int limit) {
    return Markdown.render(markdown, new PlainDialect(), limit).stream().map(Chunk::plain).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*a* `b`",
        "**a b c** d",
        "`a b c`",
        "[a b](https://c.example)",
        "<b>a b</b>",
        "a\nb",
        "$x = y^2$"
      })
  void render_longParagraph_equalsRepeatedUnit(String unit) {
    String expectedUnit = Markdown.render(unit, TAG_DIALECT, 100).getFirst().formatted();
    assertThat(Markdown.render((unit + " ").repeat(3000), TAG_DIALECT, 1_000_000))
        .extracting(Chunk::formatted)
        .containsExactly((expectedUnit + " ").repeat(3000).strip());
  }

  static Stream<Arguments> provideStyleCases() {
    return Stream.of(
        arguments("# A **b**", "<BOLD>A b</BOLD>"),
        arguments(
            "*a **b*** ~~c~~ `d`",
            "<ITALIC>a <BOLD>b</BOLD></ITALIC> <STRIKETHROUGH>c</STRIKETHROUGH> <CODE>d</CODE>"),
        arguments("[a](https://b.example)", "<LINK https://b.example>a</LINK>"),
        arguments("![a](https://b.example)", "<LINK https://b.example>a</LINK>"),
        arguments("[a](javascript:b)", "a (javascript:b)"),
        arguments("<https://b.example>", "https://b.example"),
        arguments("> - a\n> - b\n\nc", "<QUOTE>• a\n• b</QUOTE>\n\nc"),
        arguments("1. a\n   ```sh\n   b\n   ```", "1. a\n<CODE_BLOCK sh>b</CODE_BLOCK>"),
        arguments("```\nunclosed", "<CODE_BLOCK>unclosed</CODE_BLOCK>"),
        arguments("```two words\na\n```", "two words\n<CODE_BLOCK>a</CODE_BLOCK>"),
        arguments("- a\r\n  - b\r\n    c\r\n- d", "• a\n  • b\n    c\n• d"),
        arguments("a\n---", "<BOLD>a</BOLD>"),
        arguments("a\n\n* * *\n\n- - -", "a\n\n———\n\n———"),
        arguments("1. a\n1. b", "1. a\n2. b"),
        arguments("**注意：**浇水。これは**「支柱」**です", "<BOLD>注意：</BOLD>浇水。これは<BOLD>「支柱」</BOLD>です"),
        arguments("**`a`**는 `：**中`", "<BOLD><CODE>a</CODE></BOLD>는 <CODE>：**中</CODE>"),
        arguments("a $\\rightarrow$ \\(3 \\times 4\\), $x_1^2$", "a → 3 × 4, x₁²"),
        arguments("$$\nx\n= \\frac{-b \\pm \\sqrt{d}}{2a}\n$$", "x = (-b ± √d)/(2a)"),
        arguments("\\[ \\frac{1}{2}mv^2 \\] `$\\pi$`", "(1/2)mv² <CODE>$\\pi$</CODE>"),
        arguments(
            "a<br>b <b>c</b> H<sub>2</sub>O <kbd>*d*</kbd>",
            "a\nb <BOLD>c</BOLD> H₂O <CODE>d</CODE>"),
        arguments("<a href=\"https://b.example\">a.md</a>", "<LINK https://b.example>a.md</LINK>"),
        arguments("|A|\n|-|\n|b<br>c|", "<BOLD>A:</BOLD> b\nc"),
        arguments(
            "See src/a.py, é.md. Not https://b.example/c.md",
            "See <CODE>src/a.py</CODE>, <CODE>é.md</CODE>. Not https://b.example/c.md"),
        arguments("__init__ or __init__.py", "<CODE>__init__</CODE> or <CODE>__init__.py</CODE>"),
        arguments("**C:\\a\\.b\\** \\*c\\* d\\_e \\[1\\]", "<BOLD>C:\\a\\.b\\</BOLD> *c* d_e [1]"));
  }

  @ParameterizedTest
  @MethodSource("provideStyleCases")
  void render_markdownSyntax_mapsToStyles(String markdown, String expected) {
    assertThat(renderFormatted(markdown, 500)).containsExactly(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "List<T> and <br>",
        "<div>\na\n</div>",
        "<!-- note -->",
        "an unclosed * and a_b_c",
        "2*3*4",
        "C:\\Program Files (x86)\\.app\\_cache_\\*.log",
        "\\\\server\\$share\\#1",
        "%APPDATA%\\.minecraft and ..\\_build",
        "src/*/a/*/b",
        "\\d+\\.\\d+",
        "$5 to $10, or $HOME/a_b:$PATH",
        "$\\unknown{a}_b * c_d$",
        "Use <b> and </b>",
        "2**8 or 2**9",
        "~5 to ~10",
        "2019. a\n2023. b",
        "42.",
        "#",
        "[1]: https://a.example",
        "| a |\n|-|\n| `x|y` |"
      })
  void render_textResemblingMarkup_isUnchanged(String markdown) {
    assertThat(renderPlain(markdown, 500)).containsExactly(markdown);
  }

  @Test
  void render_plainForm_includesUrlsAndQuotePrefixes() {
    assertThat(Markdown.render("> **a** [b](https://c.example)\n> d", TAG_DIALECT, 500))
        .extracting(Chunk::plain)
        .containsExactly("> a b (https://c.example)\n> d");
  }

  @Test
  void render_blankText_returnsNoChunks() {
    assertThat(renderPlain(" \n\n", 500)).isEmpty();
  }

  @Test
  void render_narrowTable_producesGrid() {
    assertThat(renderFormatted("|Name|N|\n|-|-|\n|日本|1|\n|**b**|22|", 500))
        .containsExactly("<CODE_BLOCK>Name | N\n-----+---\n日本 | 1\nb    | 22</CODE_BLOCK>");
  }

  @Test
  void render_wideTable_producesParagraphPerRow() {
    String wide = "w".repeat(70);

    assertThat(renderPlain("|A|B|\n|-|-|\n|1|" + wide + "|\n|2|x|", 500))
        .containsExactly("A: 1\nB: " + wide + "\n\nA: 2\nB: x");
  }

  @Test
  void render_overLimit_splitsAtHighestPriorityBoundary() {
    assertThat(renderPlain("aaa aaa\n\nb\nc. d e", 14)).containsExactly("aaa aaa", "b\nc. d e");
    assertThat(renderPlain("aaa aaa\nc. d eee", 14)).containsExactly("aaa aaa", "c. d eee");
    assertThat(renderPlain("aaa aaa. d eeeee", 14)).containsExactly("aaa aaa.", "d eeeee");
    assertThat(renderPlain("aaa aaa d eeeeee", 14)).containsExactly("aaa aaa d", "eeeeee");
  }

  @Test
  void render_splitCodeBlock_reopensItAndKeepsIndentation() {
    assertThat(renderFormatted("```py\nif a:\n    b()\n```", 8))
        .containsExactly(
            "<CODE_BLOCK py>if a:</CODE_BLOCK>", "<CODE_BLOCK py>    b()</CODE_BLOCK>");
  }

  @Test
  void render_stylesConcentratedAtStart_convergesInFewAttempts() {
    var formatCount = new AtomicInteger();
    Dialect styleLimitedDialect =
        new Dialect() {
          @Override
          public Measure measure() {
            return Measure.VISIBLE_CHARACTERS;
          }

          @Override
          public String format(StyledText text) {
            formatCount.incrementAndGet();
            return String.valueOf(text.ranges().size());
          }

          @Override
          public double load(StyledText text, String formatted) {
            return text.ranges().size() / 100.0;
          }
        };

    List<Chunk> chunks =
        Markdown.render("*a* ".repeat(101) + "b ".repeat(1800), styleLimitedDialect, 4000);

    assertThat(chunks)
        .map(chunk -> Integer.valueOf(chunk.formatted()))
        .hasSize(2)
        .allMatch(styleCount -> styleCount <= 100);
    assertThat(formatCount).hasValueLessThan(20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"🇮🇹", "क्षि", "👍🏽", "\u1112\u1161\u11ab"})
  void render_textWithoutSpaces_splitsBetweenGraphemeClusters(String cluster) {
    assertThat(renderPlain(cluster.repeat(3), 2 * cluster.length() - 1))
        .containsExactly(cluster, cluster, cluster);
  }

  @Test
  void render_emojiSequence_isNotSplit() {
    assertThat(renderPlain("👩‍💻".repeat(2), 8)).containsExactly("👩‍💻", "👩‍💻");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"> ", "- ", "*", "**a ", "[", "![", "*a _", "`a``", "<a ", "[a](", "1. ", "|a"})
  void render_deepNesting_preservesInnerText(String opening) {
    String markdown =
        opening.repeat(20_000)
            + "inside"
            + new StringBuilder(opening).reverse().toString().repeat(20_000);

    assertThat(String.join("", renderPlain(markdown, 4000))).contains("inside");
  }

  @Test
  void render_repeatedReferenceLink_boundsOutputSize() {
    String markdown = "[a] ".repeat(5000) + "\n\n[a]: https://a.example/" + "x".repeat(5000);

    assertThat(String.join("", renderPlain(markdown, 4000)).length())
        .isLessThan(10 * markdown.length());
  }

  @Test
  void render_sparseTable_boundsOutputSize() {
    String markdown =
        "|heading".repeat(500) + "|\n" + "|-".repeat(500) + "|\n" + "|x|\n".repeat(1500);

    assertThat(String.join("", renderPlain(markdown, 4000)).length())
        .isLessThan(10 * markdown.length());
  }
}
