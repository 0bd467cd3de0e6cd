package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DocumentedExampleTest {
  /** Runs the page's first Java code block with only this module on the class path. */
  @Test
  void example_printsDocumentedOutput(@TempDir Path directory) throws Exception {
    String page = Files.readString(Path.of("../docs/queue-library.md"));
    Path source =
        Files.writeString(directory.resolve("Example.java"), extractCodeBlock(page, "java"));
    Path library =
        Path.of(CommandQueue.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    Process example =
        new ProcessBuilder(java, "-cp", library.toString(), source.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();

    assertThat(example.inputReader().readAllAsString())
        .isEqualToNormalizingNewlines(extractCodeBlock(page, "text"));
    assertThat(example.waitFor()).isZero();
  }

  private static String extractCodeBlock(String page, String language) {
    int start = page.indexOf('\n', page.indexOf("```" + language)) + 1;
    return page.substring(start, page.indexOf("```", start));
  }
}
