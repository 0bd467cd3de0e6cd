package dev.laneway.embedded.config;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The configuration of one MCP server, which has either a {@code command} or a {@code url}. */
public record McpServerConfig(
    @Setting(value = "Whether the server is used.", byDefault = "true", guard = true)
        boolean enabled,
    @Setting("The executable of a stdio server.") @Nullable String command,
    @Setting("The command's arguments.") List<String> args,
    @Setting("Environment variables; only PATH, HOME, the locale and the proxy are inherited.")
        Map<String, Secret> env,
    @Setting("The command's working directory.") @Nullable Path cwd,
    @Setting("The URL of a streamable HTTP server.") @Nullable URI url,
    @Setting("The transport; inferred from command or url.") @Nullable Transport transport,
    @Setting("Extra request headers.") Map<String, Secret> headers,
    @Setting(
            value =
                "How long a tool call may show no progress, in seconds; it may take ten times that"
                    + " in total.",
            byDefault = "60",
            min = 1)
        int timeout,
    @Setting(value = "The timeout of server start-up, in seconds.", byDefault = "30", min = 1)
        int connectTimeout,
    @Setting(value = "Whether only owners' runs get its tools.", byDefault = "true", guard = true)
        boolean ownersOnly,
    @Setting(
            value = "The maximum length of a tool result, in characters.",
            byDefault = "30000",
            min = 100)
        int maxOutputChars,
    @Setting(value = "Which of its tools the model is offered.", guard = true)
        ToolFilter toolFilter,
    @Setting(
            value = "Which of its tools need an owner's approval for each call.",
            byDefault = "destructive",
            guard = true)
        Approval approval) {

  public McpServerConfig {
    if ((command == null) == (url == null)) {
      throw new IllegalArgumentException("set either command or url");
    }
    if (url != null) {
      HttpUrlValidator.validateUrl("url", url);
    }
    if (transport != null && (transport == Transport.STDIO) != (command != null)) {
      throw new IllegalArgumentException(
          "transport stdio requires command, and streamable-http requires url");
    }
  }

  /** The tools whose calls need an owner's approval. */
  public enum Approval {
    /** Those with {@code destructiveHint: true}, unless an owner asks in a private chat. */
    DESTRUCTIVE,
    ALWAYS,
    NEVER
  }

  /** The MCP transport protocol. */
  public enum Transport {
    STDIO,
    STREAMABLE_HTTP
  }

  /** Glob patterns of tool names, in which {@code *} matches any text. */
  public record ToolFilter(
      @Setting(value = "Offer only the tools that match; all, if this is absent.", guard = true)
          List<String> include,
      @Setting(value = "Never offer the tools that match.", guard = true) List<String> exclude) {}
}
