package dev.laneway.pipeline.simulation;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.queue.QueueOptions;
import dev.laneway.queue.RunSpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The configuration and fault rates that a seed selects. Each fault type is disabled for many
 * seeds, because a constant fault would prevent the others from reaching deep states. Rates are per
 * thousand.
 *
 * @param steerSkipPercent the percentage of steers that an agent requeues, or leaves unconsumed
 *     when it answers
 * @param poisons the types of poison message that users send
 * @param hasFlood true if one sender writes to many sessions at once
 */
record Scenario(
    PipelineSettings settings,
    AccountConfig account,
    int crashRate,
    int storeFaultRate,
    int sendFaultRate,
    int runFaultRate,
    int steerSkipPercent,
    int nodeCount,
    Outage outage,
    List<Poison> poisons,
    boolean hasFlood) {
  static final Duration ABORT_GRACE = Duration.ofMillis(700);

  static final Duration RETRY_WINDOW = Duration.ofSeconds(60);

  static Scenario generate(SimulationContext context) {
    MessagesConfig messages =
        new MessagesConfig(
            new MessagesConfig.QueueConfig(
                context.nextChance(30) ? Mode.STEER : context.pickOne(List.of(Mode.values())),
                Duration.ofMillis(context.pickOne(0, 100, 500)),
                context.pickOne(1, 2, 3, 20),
                context.pickOne(List.of(DropPolicy.values())),
                Map.of(),
                Map.of()),
            new MessagesConfig.Inbound(
                Duration.ofMillis(context.pickOne(0, 0, 0, 0, 60)), Map.of()),
            MessagesConfig.DEFAULTS.groupChat());
    LimitsConfig limits =
        context.nextChance(85)
            ? LimitsConfig.DEFAULTS
            : new LimitsConfig(
                1000,
                1,
                context.pickOne(2, 100),
                context.pickOne(5, 100),
                context.pickOne(0, 4),
                context.pickOne(0, 150),
                10,
                LimitsConfig.DEFAULTS.attachmentStorageMb(),
                200_000,
                100);
    QueueOptions queue =
        new QueueOptions(
            Map.of("main", context.pickOne(1, 2, 4), "cron", 1),
            ABORT_GRACE,
            new QueueOptions.Thresholds(Duration.ofSeconds(4), Duration.ofSeconds(6)));
    AgentDefinition agent =
        new AgentDefinition(
            new StubRuntime(
                context.nextChance(60)
                    ? RunSpec.Steering.AT_ONCE
                    : context.pickOne(List.of(RunSpec.Steering.values()))),
            List.of(),
            context.pickOne(Arrays.asList(null, Duration.ofSeconds(2), Duration.ofMinutes(1))),
            Map.of(),
            _ -> true,
            RETRY_WINDOW);
    return new Scenario(
        new PipelineSettings(
            messages,
            context.nextChance(80)
                ? SessionConfig.DEFAULTS
                : new SessionConfig(SessionConfig.DmScope.MAIN, Map.of()),
            new CommandsConfig(List.of("chat:olga"), Duration.ofSeconds(8), Duration.ofSeconds(30)),
            limits,
            queue,
            Map.of("main", agent),
            "main",
            List.of()),
        generateAccountConfig(context),
        context.pickOne(0, 0, 10, 40),
        context.pickOne(0, 0, 10, 50),
        context.pickOne(0, 50, 300),
        context.pickOne(0, 50, 200),
        context.pickOne(5, 45),
        context.nextChance(15) ? 2 : 1,
        context.nextChance(15) ? Outage.generate(context) : Outage.NONE,
        context.nextChance(15) ? List.of(context.pickOne(List.of(Poison.values()))) : List.of(),
        context.nextChance(10));
  }

  private static AccountConfig generateAccountConfig(SimulationContext context) {
    return new AccountConfig(
        true,
        AccountConfig.DmPolicy.OPEN,
        List.of("*"),
        AccountConfig.GroupPolicy.OPEN,
        List.of(),
        true,
        false,
        context.pickOne(List.of(AccountConfig.Streaming.values())),
        AccountConfig.ReplyToMode.FIRST,
        null,
        1,
        context.nextChance(30),
        null);
  }

  AgentDefinition getAgent() {
    return settings.agents().get("main");
  }

  /** Omits the lane map, whose iteration order differs between JVMs. */
  @Override
  public String toString() {
    return "%d nodes, %s, %s, %s, main lane %d, %s, %s, %s"
        .formatted(
            nodeCount,
            outage,
            settings.messages(),
            settings.limits(),
            settings.queue().laneCaps().get("main"),
            getAgent().runtime(),
            getAgent().timeout(),
            account);
  }

  /** Declares the runtime's capabilities. {@link SimulatedRun} executes the runs. */
  private record StubRuntime(RunSpec.Steering steering) implements AgentRuntime {
    @Override
    public boolean supportsSteering() {
      return steering != RunSpec.Steering.NEVER;
    }

    @Override
    public boolean needsDebouncedSteering() {
      return steering == RunSpec.Steering.AFTER_QUIET_WINDOW;
    }

    @Override
    public void run(AgentRun run) {
      throw new UnsupportedOperationException("blocking calls are not supported in the simulation");
    }

    @Override
    public boolean supportsCompaction() {
      return true;
    }
  }
}
