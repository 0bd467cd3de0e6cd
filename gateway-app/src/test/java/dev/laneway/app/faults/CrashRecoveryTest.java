package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.load.LoadGenerator;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A short version of the crash recovery benchmark. */
@Tag("e2e")
@Timeout(600)
final class CrashRecoveryTest {
  @Test
  void kill_underLoad_losesAndMisroutesNothing(@TempDir Path home) throws InterruptedException {
    try (var gateway = GatewayProcess.fromClasspath(home);
        var loadGenerator = new LoadGenerator(gateway, 1)) {
      loadGenerator.killRepeatedly(6);

      assertThat(loadGenerator.verifyDelivery().getFailures()).isEmpty();
    }
  }
}
