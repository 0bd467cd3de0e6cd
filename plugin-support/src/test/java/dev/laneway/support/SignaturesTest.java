package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.config.Secret;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class SignaturesTest {
  @Test
  void hmacSha256_rfc4231TestCase2() {
    assertThat(
            Signatures.hmacSha256(
                new Secret("Jefe"),
                "what do ya ".getBytes(StandardCharsets.UTF_8),
                "want for nothing?".getBytes(StandardCharsets.UTF_8)))
        .isEqualTo("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  }

  @Test
  void matches_partialOrNullValue_returnsFalse() {
    assertThat(Signatures.matches("abc", "abc")).isTrue();
    assertThat(Arrays.asList("ab", "abcd", "", null))
        .noneMatch(actual -> Signatures.matches("abc", actual));
  }
}
