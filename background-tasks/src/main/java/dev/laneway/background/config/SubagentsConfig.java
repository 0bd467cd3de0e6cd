package dev.laneway.background.config;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.SettingDefaults;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code agents.defaults.subagents} section. */
public record SubagentsConfig(
    @Setting(
            value = "The senders whose runs can call the subagent tool.",
            byDefault = "owners",
            guard = true)
        ToolAccess tool,
    @Setting(
            value = "The maximum number of concurrent runs in the subagent lane.",
            byDefault = "8",
            min = 1)
        int maxConcurrent,
    @Setting(
            value = "The maximum nesting depth; at 1 a subagent cannot start another.",
            byDefault = "1",
            min = 1,
            max = 5)
        int maxSpawnDepth,
    @Setting(
            value = "The maximum number of unfinished subagents of one session.",
            byDefault = "5",
            min = 1)
        int maxChildrenPerAgent,
    @Setting("The subagents' model, which /model must offer; the parent's if absent.")
        @Nullable String model,
    @Setting(
            value = "The timeout of a subagent's run; 0 applies only the agent's timeout.",
            byDefault = "0")
        Duration runTimeoutSeconds) {

  public static final SubagentsConfig DEFAULTS = SettingDefaults.of(SubagentsConfig.class);
}
