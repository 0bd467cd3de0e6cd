package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

final class ScrubberReloadTest {
  @Test
  void add_repeatedOnEachReload_doesNotEncodeStoredSecretsAgain() {
    var scrubber = new Scrubber();

    scrubber.add(List.of("123456:secret"));
    scrubber.add(List.of("123456:secret"));

    assertThat(scrubber.scrub("123456:secret 123456%3Asecret 123456%253Asecret"))
        .isEqualTo("*** *** 123456%253Asecret");
  }
}
