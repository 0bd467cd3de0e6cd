package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ToolSource;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A configured agent.
 *
 * @param timeout the maximum duration of a run; null for no limit
 * @param laneTimeouts additional run timeouts, by lane name
 * @param toolPolicy decides by name whether a tool is offered, whether from {@code tools} or shared
 * @param retryWindow the gateway uptime for which a message can wait for a provider
 */
public record AgentDefinition(
    AgentRuntime runtime,
    List<ToolSource> tools,
    @Nullable Duration timeout,
    Map<String, Duration> laneTimeouts,
    Predicate<String> toolPolicy,
    Duration retryWindow) {
  public static final Duration DEFAULT_RETRY_WINDOW = Duration.ofHours(1);

  public AgentDefinition(AgentRuntime runtime, List<ToolSource> tools, @Nullable Duration timeout) {
    this(runtime, tools, timeout, Map.of(), _ -> true, DEFAULT_RETRY_WINDOW);
  }

  /** Returns the minimum of {@code timeout} and the timeouts of {@code lanes}. */
  public Optional<Duration> resolveTimeout(List<String> lanes) {
    return Stream.concat(
            Stream.ofNullable(timeout),
            lanes.stream().map(laneTimeouts::get).filter(Objects::nonNull))
        .min(Comparator.naturalOrder());
  }
}
