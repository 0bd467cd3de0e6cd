package dev.laneway.external;

import dev.laneway.external.ExternalAgentConfig.Audience;
import dev.laneway.external.ExternalAgentConfig.Tools;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Creates runtimes with a temporary directory and a manual clock, and closes them after each test.
 */
abstract class ExternalAgentFixture {
  static final Duration PROGRESS_TIMEOUT = Duration.ofMinutes(6);
  static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

  @TempDir Path tempDirectory;
  final SteppedTime time = new SteppedTime();
  private final List<AgentRuntime> runtimes = new ArrayList<>();

  // This field and the following ones configure the next runtime.
  Tools tools = Tools.NONE;
  Map<String, Secret> env = Map.of();
  URI baseUrl;
  ExternalAgentConfig.ModelProperties modelProperties =
      ExternalAgentConfig.ModelProperties.UNSPECIFIED;
  String authMethod;
  NetworkSettings network = NetworkSettings.DEFAULT;
  String instructions;
  Path workspace;
  int maxIdle = 4;

  AgentRuntime createRuntime(ExternalAgentConfig.Type type, List<String> command) {
    var config =
        new ExternalAgentConfig(
            type,
            command,
            baseUrl == null ? null : "mock-model",
            baseUrl,
            baseUrl == null ? null : new Secret("the-model-key"),
            modelProperties,
            authMethod,
            instructions,
            env,
            workspace,
            tools,
            Audience.OWNERS,
            PROGRESS_TIMEOUT,
            IDLE_TIMEOUT,
            maxIdle);
    runtimes.add(ExternalRuntimeFactory.createRuntime(config, tempDirectory, network, time));
    return runtimes.getLast();
  }

  @AfterEach
  void closeRuntimes() throws Exception {
    for (AgentRuntime runtime : runtimes) {
      runtime.close();
    }
  }
}
