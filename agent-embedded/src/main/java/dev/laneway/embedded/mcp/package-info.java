/** Tools from MCP servers, through the official SDK, which loads only if a server is configured. */
@NullMarked
package dev.laneway.embedded.mcp;

import org.jspecify.annotations.NullMarked;
