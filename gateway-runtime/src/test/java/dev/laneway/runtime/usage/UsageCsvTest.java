package dev.laneway.runtime.usage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

final class UsageCsvTest {
  @Test
  void quoteText_convertibleValue_getsApostrophe() {
    for (String text : List.of("=1+1", "007", "TRUE", "May 5", "sept-2")) {
      assertThat(UsageCsv.quoteText(text)).isEqualTo("\"'" + text + "\"");
    }
  }

  @Test
  void quoteText_ordinaryTextOrIsoDate_isOnlyQuoted() {
    for (String text : List.of("", "May", "Trueman", "telegram:5", "2027-01-31")) {
      assertThat(UsageCsv.quoteText(text)).isEqualTo("\"" + text + "\"");
    }
  }
}
