package dev.laneway.embedded.config;

import dev.laneway.plugin.config.Setting;
import java.util.Map;

/** The {@code mcp} block. */
public record McpConfig(
    @Setting("MCP servers whose tools the embedded agent may call, by name.")
        Map<String, McpServerConfig> servers) {}
