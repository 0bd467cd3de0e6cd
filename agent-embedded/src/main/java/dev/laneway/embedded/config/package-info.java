/** The configuration of models, agents and MCP servers. */
@NullMarked
package dev.laneway.embedded.config;

import org.jspecify.annotations.NullMarked;
