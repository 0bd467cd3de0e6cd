package dev.laneway.background.config;

import java.time.Duration;
import java.util.Map;

/**
 * The configuration of background work. A reload replaces it atomically.
 *
 * @param sessionCalls true if owners' runs can call the {@code ask_session} tool
 */
public record BackgroundSettings(
    CronConfig cron, HeartbeatConfig heartbeat, SubagentsConfig subagents, boolean sessionCalls) {
  public static final BackgroundSettings DEFAULTS =
      new BackgroundSettings(
          CronConfig.DEFAULTS, HeartbeatConfig.OFF, SubagentsConfig.DEFAULTS, false);

  /** Returns the concurrency cap of each background lane. */
  public Map<String, Integer> getLaneCaps() {
    return Map.of(
        "cron",
        cron.maxConcurrentRuns(),
        "cron-nested",
        cron.maxConcurrentRuns(),
        "subagent",
        subagents.maxConcurrent());
  }

  /** Returns the run timeout of each lane that has its own. */
  public Map<String, Duration> getLaneTimeouts() {
    Duration timeout = subagents.runTimeoutSeconds();
    return timeout.isZero() ? Map.of() : Map.of("subagent", timeout);
  }
}
