package dev.laneway.config.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class EnvironmentTest {
  private final Environment environment = new Environment(Map.of("SET", "$1", "BLANK", " "));

  @Test
  void expand_referenceAndEscape_substitutesLiterally() {
    assertThat(environment.expand("${SET} $${SET}")).isEqualTo("$1 ${SET}");
  }

  @Test
  void expand_blankVariable_throws() {
    assertThatThrownBy(() -> environment.expand("${BLANK}"))
        .hasMessageContaining("BLANK is not set");
  }

  @Test
  void withFallback_dotEnvFile_suppliesOnlyUnsetVariables(@TempDir Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve(".env"), "SET=no\nexport BLANK='a # b' # c\n");

    assertThat(environment.withFallback(file).variables())
        .isEqualTo(Map.of("SET", "$1", "BLANK", "a # b"));
  }

  @Test
  void withFallback_malformedLine_reportsLineWithoutContent(@TempDir Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve(".env"), "A=1\nsk-secret\n");

    assertThatThrownBy(() -> environment.withFallback(file))
        .hasMessageContaining(".env:2")
        .hasMessageNotContaining("sk-secret");
  }
}
