package dev.laneway.external;

import dev.laneway.fakes.process.E2eTools;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.runtime.FakeModelBackend;
import dev.laneway.testkit.runtime.RuntimeContract;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The runtime contract, for each external agent with its pinned executable. */
@Tag("e2e")
final class ExternalRuntimeContractTest {

  @Nested
  final class Codex extends Contract {
    Codex() {
      super(ExternalAgentConfig.Type.CODEX, "codex");
    }
  }

  @Nested
  final class Pi extends Contract {
    Pi() {
      super(ExternalAgentConfig.Type.PI, "pi");
    }
  }

  @Nested
  final class Acp extends Contract {
    Acp() {
      super(ExternalAgentConfig.Type.ACP, "codex-acp");
    }
  }

  abstract static class Contract extends RuntimeContract<FakeModelBackend> {
    private final ExternalAgentConfig.Type type;
    private final String executable;

    Contract(ExternalAgentConfig.Type type, String executable) {
      this.type = type;
      this.executable = executable;
    }

    @Override
    protected FakeModelBackend startBackend() {
      return new FakeModelBackend(ExternalAgentContract::tryAnswerTitleRequest);
    }

    @Override
    protected AgentRuntime createRuntime(FakeModelBackend model, Path directory) {
      var fixture = new ExternalAgentFixture() {};
      fixture.tempDirectory = directory;
      fixture.baseUrl = URI.create(model.getBaseUrl());
      fixture.env = Map.of("PATH", new Secret(E2eTools.SEARCH_PATH));
      return fixture.createRuntime(
          type, List.of(E2eTools.resolveNpmExecutable(executable).toString()));
    }
  }
}
