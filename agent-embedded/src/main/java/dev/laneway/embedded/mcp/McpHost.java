package dev.laneway.embedded.mcp;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.Map;

/**
 * The gateway's resources that MCP connections use.
 *
 * @param environment the gateway's variables, from which a server inherits the home directory
 */
record McpHost(Map<String, String> environment, NetworkSettings network, Time time) {}
