package dev.laneway.config.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.config.source.ConfigNode.Mapping;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class IncludeResolverTest {
  @TempDir Path directory;
  private final List<Path> referencedFiles = new ArrayList<>();

  @Test
  void read_nestedObjects_mergeRecursively() throws IOException {
    Files.writeString(directory.resolve("base.json5"), "{server: {host: 'base', port: 1}}");

    Mapping root = read("{server: {port: 2}, $include: 'base.json5'}");

    assertThat(root.getText("server", "host")).isEqualTo("base");
    assertThat(root.getText("server", "port")).isEqualTo("2");
    assertThat(root.fields()).containsOnlyKeys("server");
  }

  @Test
  void read_missingInclude_reportsFileToListener() {
    assertThatThrownBy(() -> read("{$include: 'missing.json5'}"))
        .hasMessageEndingWith("does not exist");

    assertThat(referencedFiles)
        .containsExactly(directory.resolve("config.json5"), directory.resolve("missing.json5"));
  }

  @Test
  void read_includeOutsideRootDirectory_throwsWithoutReading() {
    assertThatThrownBy(() -> read("{$include: '../other.json5'}")).hasMessageContaining("outside");

    assertThat(referencedFiles).containsExactly(directory.resolve("config.json5"));
  }

  private Mapping read(String text) throws IOException {
    return IncludeResolver.read(
        Files.writeString(directory.resolve("config.json5"), text), referencedFiles::add);
  }
}
