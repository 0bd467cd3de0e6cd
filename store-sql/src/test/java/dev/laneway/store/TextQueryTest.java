package dev.laneway.store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TextQueryTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Acme invoice | the invoice for ACME | true
          über         | Über den Wolken      | true
          cafe         | Café                 | true
          STRASSE      | Hauptbahnhof, Straße | true
          οδος         | ΟΔΌΣ.                | true
          istanbul     | İstanbul             | true
          abc          | ＡＢＣ               | true
          発票         | 先月の発票をください | true
          票           | 先月の発票をください | true
          java         | 我喜欢Java语言       | true
          청구서       | 청구서를 보냈습니다  | true
          किताब        | यह किताब है          | true
          🎉           | done🎉               | true
          東京都       | 東京と京都           | false
          が           | か                   | false
          voice        | invoice              | false
          ***          | ***                  | false
          """)
  void matches_variousScripts_comparesNormalizedWords(String query, String text, boolean expected) {
    assertThat(TextQuery.parse(query).matches(text)).isEqualTo(expected);
    if (expected) {
      assertThat(SearchTerms.extractTerms(text))
          .containsAll(
              TextQuery.parse(query).listTerms().stream().map(TextQuery.Term::text).toList());
    }
  }

  @Test
  void createExcerpt_lateMatchAfterExpandingCharacters_containsMatch() {
    String text = "Maß 🎉\n".repeat(500) + "the Rechnung " + "x ".repeat(500);
    assertThat(TextQuery.parse("rechnung").createExcerpt(text))
        .startsWith("…")
        .contains("the Rechnung")
        .endsWith("…")
        .hasSizeLessThan(170);
  }
}
