package dev.laneway.config.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.config.source.ConfigNode.Mapping;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class Json5ParserTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          12345.0               | 12345
          12345.                | 12345
          -1001234567890.00     | -1001234567890
          1.23456789E8          | 123456789
          1234567890123456789.0 | 1234567890123456789
          0.0                   | 0
          0x10                  | 16
          '12345.0'             | 12345.0
          1700000000.000100     | 1700000000.000100
          1.2345678901234568e18 | 1.2345678901234568e18
          1e999999              | 1e999999
          """)
  void read_number_normalizesOnlyExactIntegers(String literal, String expected) throws IOException {
    assertThat(parse("{id: " + literal + "}").getText("id")).isEqualTo(expected);
  }

  @Test
  void read_nullValue_omitsKey() throws IOException {
    assertThat(parse("{a: null, b: 1,}").fields()).containsOnlyKeys("b");
  }

  @Test
  void read_lineContinuation_preservesLineNumbers() throws IOException {
    Mapping root = parse("{a: 'one \\\ntwo', // comment\nb: 1}");

    assertThat(root.getText("a")).isEqualTo("one two");
    assertThat(root.get("b").location().line()).isEqualTo(3);
  }

  @Test
  void read_duplicateKey_reportsBothLines() {
    assertThatThrownBy(() -> parse("{a: 1,\na: 2}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("config.json5:2: a: is already set on line 1");
  }

  @Test
  void read_oversizedFile_throws() {
    assertThatThrownBy(() -> parse("{}" + " ".repeat(4 << 20)))
        .hasMessageEndingWith("is larger than 4 MB");
  }

  private Mapping parse(String text) throws IOException {
    return (Mapping) Json5Parser.read(Files.writeString(directory.resolve("config.json5"), text));
  }
}
