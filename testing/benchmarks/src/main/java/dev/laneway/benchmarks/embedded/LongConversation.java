package dev.laneway.benchmarks.embedded;

import static com.google.common.math.Quantiles.median;

import dev.laneway.embedded.EmbeddedRuntimeFactory;
import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Compares the latency of turn 2,000 and turn 200 of a session, with the same context window and
 * synced commits. Each figure covers the 200 surrounding turns, so it includes several compactions.
 * The sessions are interleaved to share JVM state and noise. A turn lasts from message arrival to
 * the stored answer, including the fake model's time.
 */
public final class LongConversation {
  private static final int CONTEXT_WINDOW = 8000;
  private static final int HALF_WINDOW_TURNS = 100;
  private static final String TEXT = "lorem ipsum ".repeat(17);

  private final BenchmarkChannel channel;

  private LongConversation(BenchmarkChannel channel) {
    this.channel = channel;
  }

  public static void main(String[] args) throws Exception {
    try (var model = FakeModel.start();
        var agents =
            new EmbeddedRuntimeFactory(createModelsConfig(model), Map.of(), Time.system())) {
      model.setHandler(call -> call.sendAnswer(TEXT));
      BenchmarkChannel.runScenario(
          new AgentDefinition(
              agents.createRuntime(new EmbeddedSettings(List.of("test/fake"), null, null)),
              List.of(),
              null),
          AccountConfig.DEFAULTS,
          channel -> new LongConversation(channel).compareTurns(model));
    }
  }

  private static ModelsConfig createModelsConfig(FakeModel model) {
    var limits = new ModelConfig("fake", null, List.of(), CONTEXT_WINDOW, null);
    return new ModelsConfig(
        ModelsConfig.Mode.REPLACE,
        Map.of(
            "test",
            new ProviderConfig(
                URI.create(model.getBaseUrl()), null, null, Map.of(), null, List.of(limits))));
  }

  private void compareTurns(FakeModel model) throws InterruptedException {
    runTurns("warm-up", 3000);
    runTurns("long", 2000 - HALF_WINDOW_TURNS);
    runTurns("short", 200 - HALF_WINDOW_TURNS);
    int callsBefore = model.getCallCount();
    long[] shortSessionNanos = new long[2 * HALF_WINDOW_TURNS];
    long[] longSessionNanos = new long[2 * HALF_WINDOW_TURNS];
    for (int i = 0; i < 2 * HALF_WINDOW_TURNS; i++) {
      shortSessionNanos[i] = runTurns("short", 1);
      longSessionNanos[i] = runTurns("long", 1);
    }
    double shortSessionMean = reportLatency("200", shortSessionNanos);
    System.out.printf(
        "ratio of the means %.2f, with %d compactions among the turns%n",
        reportLatency("2,000", longSessionNanos) / shortSessionMean,
        model.getCallCount() - callsBefore - 4 * HALF_WINDOW_TURNS);
  }

  private static double reportLatency(String turn, long[] nanos) {

    double mean = Arrays.stream(nanos).average().orElseThrow() / 1e6;
    System.out.printf(
        "turn %-5s mean %.2f ms, p50 %.2f ms%n", turn, mean, median().compute(nanos) / 1e6);
    return mean;
  }

  /** Runs {@code turnCount} turns in {@code session} and returns the elapsed nanoseconds. */
  private long runTurns(String session, int turnCount) throws InterruptedException {
    var sender = new Sender("ada", "Ada", Sender.Kind.ADMIN, Set.of());
    long start = System.nanoTime();
    for (int turn = 0; turn < turnCount; turn++) {
      channel.sendAndAwaitAnswer(
          InboundMessage.text(
              UUID.randomUUID().toString(),
              Address.of(session),
              new Conversation.Named(session),
              sender,
              TEXT,
              true));
    }
    return System.nanoTime() - start;
  }
}
