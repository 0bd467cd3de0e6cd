package dev.laneway.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PluginsCommandTest {
  @Test
  void plugins_invalidJar_listsBundledPluginsAndReason(@TempDir Path home) {
    var installation = new Installation(Map.of("LANEWAY_STATE_DIR", "state"), home);
    StateDirectory.writePrivateFile(
        installation.getStateDirectory().resolve("plugins/broken.jar"), "text");
    var out = new StringWriter();

    int exitCode =
        Cli.create(installation, "plugins").setOut(new PrintWriter(out)).execute("plugins");

    assertThat(exitCode).isEqualTo(1);
    assertThat(out.toString())
        .containsPattern("external +bundled +runtime codex, runtime pi, runtime acp")
        .containsPattern("webchat +bundled +channel webchat +all sessions")
        .containsPattern("telegram +bundled +channel telegram\\R")
        .contains("broken.jar: it is not a readable jar file");
  }
}
