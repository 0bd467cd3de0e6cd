package dev.laneway.external;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.laneway.external.ExternalAgentConfig.Tools;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Launches the Codex app-server. */
record CodexLauncher(ExternalAgentConfig config, AgentDirectories directories)
    implements AgentLauncher {
  private static final URI OPENAI_URL = URI.create("https://api.openai.com/v1");

  /**
   * The read-only sandbox still lets a shell read any file, so the shell is disabled unless a
   * launch enables it. {@code instant_interrupt = false} keeps a steering message from aborting the
   * model's stream, and {@code unbounded_connection_retries = false} makes an unreachable server
   * fail the turn.
   */
  private static final String RESTRICTED_CONFIG =
      """
      approval_policy = "never"
      sandbox_mode = "read-only"
      web_search = "disabled"
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false
      agents.enabled = false
      otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
      shell_environment_policy.inherit = "core"

      [features]
      shell_tool = false
      view_image = false
      plugins = false
      remote_plugin = false
      apps = false
      goals = false
      hooks = false
      daemon_auto_start = false
      daemon_updates = false
      in_app_updates = false
      api_key_model_discovery = false
      unbounded_connection_retries = false
      instant_interrupt = false
      """;

  @Override
  public boolean supportsSteering() {
    return true;
  }

  @Override
  public boolean needsDebouncedSteering() {
    return true;
  }

  @Override
  public void writeConfigFiles() throws IOException {
    var toml = new StringBuilder("# Laneway replaces this file each time it starts.\n");
    if (config.model() != null) {
      toml.append(formatTomlEntry("model", config.model()));
    }
    if (config.modelProperties().contextWindow() != null) {
      toml.append("model_context_window = " + config.modelProperties().contextWindow() + "\n");
    }
    boolean hasCustomProvider = config.baseUrl() != null || config.apiKey() != null;
    if (hasCustomProvider) {
      toml.append(formatTomlEntry("model_provider", "laneway"));
    }
    toml.append(RESTRICTED_CONFIG);
    if (hasCustomProvider) {
      URI baseUrl = requireNonNullElse(config.baseUrl(), OPENAI_URL);
      // Codex enables OpenAI's server-side compaction by the provider's name.
      String name = OPENAI_URL.getHost().equalsIgnoreCase(baseUrl.getHost()) ? "OpenAI" : "laneway";
      toml.append("\n[model_providers.laneway]\n")
          .append(formatTomlEntry("name", name))
          // The gateway retries instead, which releases the run's permits and limits the request
          // rate.
          .append("request_max_retries = 0\nstream_max_retries = 0\n")
          .append(formatTomlEntry("wire_api", "responses"))
          .append(formatTomlEntry("base_url", baseUrl.toString()));
    }
    if (config.apiKey() != null) {
      toml.append(formatTomlEntry("env_key", AgentDirectories.API_KEY_VARIABLE));
    }
    directories.writeHomeFile(".codex/config.toml", toml.toString());
  }

  /** Quotes {@code value} as a JSON string, which is also a valid TOML string. */
  private static String formatTomlEntry(String key, String value) {
    return key + " = " + TextNode.valueOf(value) + "\n";
  }

  @Override
  public AgentProtocolClient startProcess(LaunchOptions options) throws IOException {
    boolean toolsEnabled = options.tools() != Tools.NONE;
    Map<String, Object> settings = new HashMap<>();
    settings.put("cwd", options.workspace().toString());
    settings.put("sandbox", getSandboxMode(options.tools()));
    settings.put("approvalPolicy", toolsEnabled ? "on-request" : "never");
    if (config.model() != null) {
      settings.put("model", config.model());
    }
    if (config.instructions() != null) {
      settings.put("developerInstructions", config.instructions());
    }
    List<String> arguments =
        List.of("app-server", toolsEnabled ? "--enable" : "--disable", "shell_tool");
    var connection =
        new AgentProcessConnection(
            directories.createCommand(options.workspace(), arguments, Map.of()));
    return new CodexClient(connection, settings, options.threadId());
  }

  static String getSandboxMode(Tools tools) {
    return tools == Tools.WRITE ? "workspace-write" : "read-only";
  }
}
