/** HTTP routes and WebSocket methods that plugins register on the gateway's port. */
@NullMarked
package dev.laneway.plugin.server;

import org.jspecify.annotations.NullMarked;
