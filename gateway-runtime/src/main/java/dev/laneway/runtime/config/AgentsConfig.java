package dev.laneway.runtime.config;

import dev.laneway.background.config.HeartbeatConfig;
import dev.laneway.background.config.SubagentsConfig;
import dev.laneway.background.config.TimeZoneParser;
import dev.laneway.pipeline.api.settings.ToolPolicy;
import dev.laneway.plugin.config.Setting;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code agents} section. */
public record AgentsConfig(
    @Setting("The defaults for every agent.") Defaults defaults,
    @Setting("The agents; one named main if this is absent.") List<AgentEntry> list) {
  private static final Pattern ID_PATTERN = Pattern.compile("[a-z0-9][a-z0-9_-]{0,63}");

  /** The {@code agents.defaults} section. */
  public record Defaults(
      @Setting(
              value = "The maximum number of concurrent runs in the main lane.",
              byDefault = "4",
              min = 1)
          int maxConcurrent,
      @Setting("Periodic agent runs.") HeartbeatConfig heartbeat,
      @Setting("Agents that an agent starts.") SubagentsConfig subagents,
      @Setting(
              value = "Whether owners' runs can call other sessions with ask_session.",
              byDefault = "false")
          boolean sessionCalls,
      @Setting(
              "The time zone of the message times that the model receives, and of reminders, such"
                  + " as Europe/Rome; cron.timezone if absent, or else the host's.")
          @Nullable String userTimezone,
      @Setting(value = "The agent.", inline = true) AgentConfig agent) {
    public Defaults {
      if (userTimezone != null) {
        TimeZoneParser.parse(userTimezone);
      }
    }
  }

  /** One entry of {@code agents.list}. */
  public record AgentEntry(
      @Setting("The agent's name in bindings and session keys.") String id,
      @Setting(
              key = "default",
              value =
                  "Whether it handles messages that match no binding; the first agent if none is"
                      + " marked.",
              byDefault = "false")
          boolean isDefault,
      @Setting(
              value = "The agent's tool policy, applied in addition to the tools section.",
              guard = true)
          ToolPolicy tools,
      @Setting(value = "Overrides of agents.defaults.", inline = true) AgentConfig agent) {
    public AgentEntry {
      id = id.strip().toLowerCase(Locale.ROOT);
      if (!ID_PATTERN.matcher(id).matches()) {
        throw new IllegalArgumentException("id must be up to 64 letters, digits, - and _");
      }
    }
  }

  public AgentsConfig {
    var seenIds = new HashSet<String>();
    for (AgentEntry agent : list) {
      if (!seenIds.add(agent.id())) {
        throw new IllegalArgumentException("two agents have the id " + agent.id());
      }
    }
    if (list.stream().filter(AgentEntry::isDefault).count() > 1) {
      throw new IllegalArgumentException("only one agent can have default: true");
    }
  }

  /** Returns each agent's settings merged with the defaults, by agent id. */
  public Map<String, AgentConfig> resolveAgentsById() {
    var agents = new LinkedHashMap<String, AgentConfig>();
    list.forEach(entry -> agents.put(entry.id(), entry.agent().withDefaults(defaults.agent())));
    return list.isEmpty() ? Map.of(getDefaultAgentId(), defaults.agent()) : agents;
  }

  /** Returns the tool policy of the agent {@code id}, excluding the global policy. */
  public ToolPolicy getToolPolicy(String id) {
    return list.stream()
        .filter(entry -> entry.id().equals(id))
        .map(AgentEntry::tools)
        .findFirst()
        .orElse(ToolPolicy.UNRESTRICTED);
  }

  public String getDefaultAgentId() {
    return Stream.concat(list.stream().filter(AgentEntry::isDefault), list.stream())
        .map(AgentEntry::id)
        .findFirst()
        .orElse("main");
  }

  /**
   * Returns the paths of the sections that configure the agent {@code id}, in descending
   * precedence.
   */
  public List<String> listSectionPaths(String id) {
    int index = list.stream().map(AgentEntry::id).toList().indexOf(id);
    return index < 0
        ? List.of("agents.defaults")
        : List.of("agents.list[" + index + "]", "agents.defaults");
  }
}
