package dev.laneway.remote;

import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.spi.Plugin;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Provides the runtimes {@code a2a} and {@code ag-ui}. */
public final class RemotePlugin implements Plugin {
  /** The {@code runtime} object of an A2A agent. */
  public record A2aConfig(
      @Setting("The agent's base URL, or its agent card's.") URI url,
      @Setting("Headers of every request.") Map<String, Secret> headers,
      @Setting(value = "The maximum duration of a turn.", byDefault = "1h") Duration turnTimeout,
      @Setting(
              value =
                  "Whether messages are sent into a working A2A task; only for an agent that reads"
                      + " them.",
              byDefault = "false")
          boolean steering) {
    public A2aConfig {
      RemoteClient.validateSettings(url, headers, turnTimeout);
    }
  }

  /** The {@code runtime} object of an AG-UI agent. */
  public record AgUiConfig(
      @Setting("The agent's endpoint.") URI url,
      @Setting("Headers of every request.") Map<String, Secret> headers,
      @Setting(value = "The maximum duration of a turn.", byDefault = "1h") Duration turnTimeout) {
    public AgUiConfig {
      RemoteClient.validateSettings(url, headers, turnTimeout);
    }
  }

  @Override
  public List<AgentRuntimeFactory<?>> getAgentRuntimes() {
    return List.of(
        AgentRuntimeFactory.of("a2a", A2aConfig.class, RemotePlugin::createA2aRuntime),
        AgentRuntimeFactory.of("ag-ui", AgUiConfig.class, RemotePlugin::createAgUiRuntime));
  }

  public static AgentRuntime createA2aRuntime(A2aConfig config, AgentRuntimeContext context) {
    var client =
        new RemoteClient(config.url(), config.headers(), config.turnTimeout(), context.plugin());
    return new RemoteRuntime(
        "a2a/" + context.agentId(), client, new A2aProtocol(client, config.steering()));
  }

  public static AgentRuntime createAgUiRuntime(AgUiConfig config, AgentRuntimeContext context) {
    var client =
        new RemoteClient(config.url(), config.headers(), config.turnTimeout(), context.plugin());
    return new RemoteRuntime("ag-ui/" + context.agentId(), client, new AgUiProtocol(client));
  }
}
