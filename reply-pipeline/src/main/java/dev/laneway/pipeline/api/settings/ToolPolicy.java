package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.text.Globs;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Filters the tools that are offered to an agent. It never grants a sender a permission. */
public record ToolPolicy(
    @Setting(value = "The base set of tools; all if absent.", guard = true)
        @Nullable Profile profile,
    @Setting(value = "Offer only these tools; all, if this is absent.", guard = true)
        List<String> allow,
    @Setting("Tools to add to the profile and to allow.") List<String> alsoAllow,
    @Setting(value = "Never offer these tools.", guard = true) List<String> deny) {
  public static final ToolPolicy UNRESTRICTED =
      new ToolPolicy(null, List.of(), List.of(), List.of());

  private static final Pattern INVALID_NAME_CHARACTER = Pattern.compile("[^a-z0-9*]");
  private static final String MCP_GROUP = "bundle-mcp";

  /** The equivalent OpenClaw tool names and tool groups of each built-in tool. */
  private static final Map<String, List<String>> TOOL_ALIASES =
      Map.of(
          "cron", List.of("group:automation", "group:openclaw"),
          "subagent", List.of("sessions_spawn", "subagents", "group:sessions", "group:openclaw"),
          "ask_session", List.of("sessions_send", "group:sessions", "group:openclaw"),
          "send_file", List.of("message", "group:messaging", "group:openclaw"));

  /** OpenClaw's tool profiles. */
  public enum Profile {
    MINIMAL,
    MESSAGING,
    CODING,
    FULL;

    List<String> listTools() {
      return switch (this) {
        case MINIMAL -> List.of();
        case MESSAGING -> List.of("ask_session", "send_file", MCP_GROUP);
        case CODING -> List.of("cron", "subagent", "ask_session", MCP_GROUP);
        case FULL -> List.of("*");
      };
    }
  }

  /**
   * Returns true if {@code tool} is offered. The profile of {@code agentPolicy} overrides this
   * profile; the lists of both policies apply.
   */
  public boolean allowsTool(String tool, ToolPolicy agentPolicy) {
    if (equals(UNRESTRICTED) && agentPolicy.equals(UNRESTRICTED)) {
      return true;
    }
    Profile effectiveProfile = agentPolicy.profile != null ? agentPolicy.profile : profile;
    return (effectiveProfile == null
            || matchesAny(effectiveProfile.listTools(), tool)
            || matchesAny(alsoAllow, tool)
            || matchesAny(agentPolicy.alsoAllow, tool))
        && isAllowedByLists(tool)
        && agentPolicy.isAllowedByLists(tool);
  }

  private boolean isAllowedByLists(String tool) {
    return !matchesAny(deny, tool)
        && (allow.isEmpty() || matchesAny(allow, tool) || matchesAny(alsoAllow, tool));
  }

  private static boolean matchesAny(List<String> entries, String tool) {
    int separatorIndex = tool.indexOf("__");
    List<String> aliases =
        TOOL_ALIASES.getOrDefault(
            tool,
            List.of(
                MCP_GROUP,
                "group:plugins",
                separatorIndex < 0 ? tool : tool.substring(0, separatorIndex)));
    // Wildcards do not match group names; otherwise "*p*" would select every tool.
    return entries.stream()
        .map(ToolPolicy::normalizeName)
        .anyMatch(entry ->
            Globs.matchesGlob(entry, normalizeName(tool))
                || aliases.stream()
                    .anyMatch(alias ->
                        alias.startsWith("sessions_")
                            ? Globs.matchesGlob(entry, alias)
                            : entry.equals(normalizeName(alias))));
  }

  /** Lowercases {@code name} and replaces punctuation with underscores, as in MCP tool names. */
  private static String normalizeName(String name) {
    return INVALID_NAME_CHARACTER.matcher(name.strip().toLowerCase(Locale.ROOT)).replaceAll("_");
  }
}
