package dev.laneway.embedded;

import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.runtime.FakeModelBackend;
import dev.laneway.testkit.runtime.RuntimeContract;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** The runtime contract, for the embedded agent. */
final class EmbeddedContractTest extends RuntimeContract<FakeModelBackend> {
  private final List<EmbeddedRuntimeFactory> factories = new ArrayList<>();

  @Override
  protected FakeModelBackend startBackend() {
    return new FakeModelBackend();
  }

  @Override
  protected AgentRuntime createRuntime(FakeModelBackend model, Path directory) {
    var provider =
        new ProviderConfig(
            URI.create(model.getBaseUrl()),
            new Secret("key"),
            ProviderConfig.Api.OPENAI_COMPLETIONS,
            Map.of(),
            null,
            List.of());
    factories.add(
        new EmbeddedRuntimeFactory(
            new ModelsConfig(ModelsConfig.Mode.REPLACE, Map.of("test", provider)),
            Map.of(),
            Time.system()));
    return factories.getLast().createRuntime(EmbeddedAgentFixture.createSettings("test/fake"));
  }

  @AfterEach
  void closeFactories() {
    factories.forEach(EmbeddedRuntimeFactory::close);
  }
}
