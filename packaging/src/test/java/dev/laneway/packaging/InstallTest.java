package dev.laneway.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
final class InstallTest {
  @TempDir Path directory;

  @Test
  void runtimeArchive_withoutSystemJava_usesAotCache() throws Exception {
    // With AOTMode=on, the JVM fails to start if the cache is invalid.
    assertGatewayAnswers(
        Archives.installWithRuntime(directory)
            .withEnvironmentVariable("LANEWAY_JAVA_OPTS", "-XX:AOTMode=on"));
  }

  @Test
  void portableArchive_runsOnSystemJava() throws Exception {
    assertGatewayAnswers(Archives.installPortable(directory));
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void launcher_freshClone_buildsOnce() throws Exception {
    Path clone = directory.resolve("my clone");
    Archives.runCommand(
        "git", "clone", "--quiet", "file://" + Path.of("..").toRealPath(), clone.toString());
    Path link = Files.createSymbolicLink(directory.resolve("laneway"), clone.resolve("laneway"));

    Archives.runCommand(link.toString(), "--version");

    var gateway = new GatewayProcess(List.of(link.toString()), directory.resolve("home"));
    assertThat(gateway.runCommand("--version").stderr()).isEmpty();
    assertGatewayAnswers(gateway);
    assertThat(clone.resolve("gateway-app/target/classes")).doesNotExist();
  }

  private static void assertGatewayAnswers(GatewayProcess gateway) {
    try (var model = FakeModel.start();
        gateway) {
      model.setHandler(call -> call.sendAnswer("re " + call.getLastText()));
      gateway.withModel(model.getBaseUrl()).start();

      assertThat(gateway.getClient().sendAndAwaitReply("main", "héllo")).isEqualTo("re héllo");
      assertThat(gateway.runCommand("doctor").exitCode()).isZero();
      assertThat(gateway.terminate()).isEqualTo(143);
      assertThat(gateway.readLog())
          .contains("/#code=", "Stopped")
          .doesNotContainIgnoringCase("warn");
    }
  }
}
