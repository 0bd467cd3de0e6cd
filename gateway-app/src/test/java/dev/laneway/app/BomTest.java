package dev.laneway.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

final class BomTest {
  private static final Pattern MANAGED_ARTIFACT =
      Pattern.compile("<dependency>\\s*<groupId>dev\\.laneway</groupId>\\s*<artifactId>(.*?)<");

  @Test
  void bom_listsEveryArtifactOfRootPom() throws IOException {
    assertThat(listArtifacts("../bom/pom.xml"))
        .isNotEmpty()
        .containsAll(listArtifacts("../pom.xml"));
  }

  private static List<String> listArtifacts(String pom) throws IOException {
    return MANAGED_ARTIFACT
        .matcher(Files.readString(Path.of(pom)))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
