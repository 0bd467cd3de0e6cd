package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.config.Secret;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;

/** Provides an embedded agent, a validating fake model server and an in-memory session. */
abstract class EmbeddedAgentFixture {
  static final String API_KEY = "sk-test-0123456789";

  final FakeModel server = FakeModel.start();
  final AutoAdvancingClock time = new AutoAdvancingClock();
  final FakeAgentSession session = new FakeAgentSession();
  final List<ModelCall> calls = new CopyOnWriteArrayList<>();
  private final List<EmbeddedRuntimeFactory> factories = new ArrayList<>();

  AgentRuntime createAgent(Api api, ModelConfig... models) {
    return createFactory(Map.of("test", createProviderConfig(server, api, null, models)))
        .createRuntime(createSettings("test/fake"));
  }

  EmbeddedRuntimeFactory createFactory(Map<String, ProviderConfig> providers) {
    factories.add(
        new EmbeddedRuntimeFactory(
            new ModelsConfig(ModelsConfig.Mode.REPLACE, providers), Map.of(), time));
    return factories.getLast();
  }

  static ProviderConfig createProviderConfig(
      FakeModel server, Api api, Integer timeoutSeconds, ModelConfig... models) {
    return new ProviderConfig(
        URI.create(server.getBaseUrl()),
        new Secret(API_KEY),
        api,
        Map.of(),
        timeoutSeconds,
        List.of(models));
  }

  static EmbeddedSettings createSettings(String... models) {
    return new EmbeddedSettings(List.of(models), "Be brief.", null);
  }

  static Tool createTool(String name, String schema, UnaryOperator<String> implementation) {
    return new Tool() {
      @Override
      public Spec getSpec() {
        return new Spec(name, "A tool.", schema, false);
      }

      @Override
      public Output call(String arguments, AgentRun run) {
        return Output.of(implementation.apply(arguments));
      }
    };
  }

  /** Uses {@code handlers} in order, repeating the last indefinitely, and records each call. */
  void setHandlers(FakeModel.CallHandler... handlers) {
    var callIndex = new AtomicInteger();
    server.setHandler(call -> {
      calls.add(call);
      handlers[Math.min(callIndex.getAndIncrement(), handlers.length - 1)].handleCall(call);
    });
  }

  static List<String> formatMessages(ModelCall call) {
    return call.getMessages().stream()
        .map(message -> message.role() + ": " + message.text())
        .toList();
  }

  @AfterEach
  void closeAndVerifyRequests() {
    factories.forEach(EmbeddedRuntimeFactory::close);
    server.close();
    assertThat(server.getViolations()).isEmpty();
  }

  /** Creates an agent for the built-in provider {@code providerId}, at the fake server's URL. */
  AgentRuntime createBuiltInAgent(String providerId, ModelConfig model) {
    factories.add(
        new EmbeddedRuntimeFactory(
            new ModelsConfig(
                ModelsConfig.Mode.MERGE,
                Map.of(providerId, createProviderConfig(server, null, null, model))),
            Map.of(),
            time));
    return factories.getLast().createRuntime(createSettings(providerId + "/" + model.id()));
  }

  static ModelConfig createModelConfig(String id, Map<String, Object> params) {
    return new ModelConfig(id, null, List.of(), null, null, params);
  }

  /** Converts single quotes to double quotes. */
  static String toJson(String text) {
    return text.replace('\'', '"');
  }
}
