package dev.laneway.background;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.CronConfig;
import dev.laneway.background.config.HeartbeatConfig;
import dev.laneway.background.config.SubagentsConfig;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

abstract class GatewayTestBase {
  TestGateway gateway;

  @BeforeEach
  void createGateway(@TempDir Path directory) {
    gateway = new TestGateway(directory);
  }

  @AfterEach
  void closeGateway() {
    gateway.close();
  }

  static BackgroundSettings createSettings(CronConfig cron) {
    return new BackgroundSettings(cron, HeartbeatConfig.OFF, SubagentsConfig.DEFAULTS, false);
  }

  static BackgroundSettings createSettings(SubagentsConfig subagents) {
    return new BackgroundSettings(CronConfig.DEFAULTS, HeartbeatConfig.OFF, subagents, true);
  }
}
