/** The terminal client, which uses only the WebSocket protocol. */
@NullMarked
package dev.laneway.app.tui;

import org.jspecify.annotations.NullMarked;
