/** The WebSocket client that the commands and the TUI use to call a running gateway. */
@NullMarked
package dev.laneway.app.client;

import org.jspecify.annotations.NullMarked;
