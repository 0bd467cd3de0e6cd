package dev.laneway.runtime.config;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code hooks} section. */
public record HooksConfig(
    @Setting(value = "Whether the hook routes are served.", byDefault = "false") boolean enabled,
    @Setting(
            value = "The token of the hook routes; it must differ from the gateway's.",
            guard = true)
        @Nullable Secret token,
    @Setting(value = "The path below which the routes are served.", byDefault = "/hooks")
        String path,
    @Setting(value = "The agents that a hook may run; * is any.", byDefault = "*", guard = true)
        List<String> allowedAgentIds) {

  public HooksConfig {
    if (enabled && (token == null || token.value().isBlank())) {
      throw new IllegalArgumentException("enabled is true, so token must be set");
    }
    path = "/" + path.strip().replaceAll("^/+|/+$", "");
    if (!path.matches("[\\w./-]{2,}")) {
      throw new IllegalArgumentException("path must be a URL path other than /, such as /hooks");
    }
  }

  public boolean allowsAgent(String agentId) {
    return allowedAgentIds.stream()
        .anyMatch(allowed -> allowed.equals("*") || allowed.equalsIgnoreCase(agentId));
  }
}
