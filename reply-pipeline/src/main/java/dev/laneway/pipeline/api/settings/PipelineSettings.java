package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.session.SessionKey;
import dev.laneway.queue.QueueOptions;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * An immutable snapshot of the pipeline's configuration, excluding accounts. A reload replaces it
 * atomically.
 *
 * @param agents the agents by id
 * @param defaultAgent the id of the agent for messages that match no binding
 * @param userTimeZone the zone of the message times that the model receives
 */
public record PipelineSettings(
    MessagesConfig messages,
    SessionConfig session,
    CommandsConfig commands,
    LimitsConfig limits,
    QueueOptions queue,
    Map<String, AgentDefinition> agents,
    String defaultAgent,
    List<AgentBinding> bindings,
    ZoneId userTimeZone,
    InterceptorChain interceptors) {

  /** Creates settings without interceptors, whose message times are in UTC. */
  public PipelineSettings(
      MessagesConfig messages,
      SessionConfig session,
      CommandsConfig commands,
      LimitsConfig limits,
      QueueOptions queue,
      Map<String, AgentDefinition> agents,
      String defaultAgent,
      List<AgentBinding> bindings) {
    this(
        messages,
        session,
        commands,
        limits,
        queue,
        agents,
        defaultAgent,
        bindings,
        ZoneId.of("UTC"),
        InterceptorChain.EMPTY);
  }

  public PipelineSettings {
    Stream.concat(Stream.of(defaultAgent), bindings.stream().map(AgentBinding::agentId))
        .filter(id -> !agents.containsKey(id))
        .findFirst()
        .ifPresent(id -> {
          throw new IllegalArgumentException(
              "there is no agent \"" + id + "\"; the agents are " + new TreeSet<>(agents.keySet()));
        });
  }

  /** Returns the default settings with {@code agent} as the only agent, named {@code main}. */
  public static PipelineSettings of(AgentDefinition agent) {
    return new PipelineSettings(
        MessagesConfig.DEFAULTS,
        SessionConfig.DEFAULTS,
        CommandsConfig.DEFAULTS,
        LimitsConfig.DEFAULTS,
        QueueOptions.DEFAULTS,
        Map.of("main", agent),
        "main",
        List.of());
  }

  /**
   * Returns the agent named by a session key of the form {@code agent:<id>:…}, if it is configured.
   */
  public Optional<AgentDefinition> findAgent(String sessionKey) {
    return SessionKey.parse(sessionKey).map(key -> agents.get(key.agentId()));
  }

  /**
   * Returns the stored form of a client-supplied key. One that names no agent gets the default
   * agent.
   */
  public String canonicalizeKey(String sessionKey) {
    return SessionKey.resolve(sessionKey, defaultAgent).toString();
  }
}
