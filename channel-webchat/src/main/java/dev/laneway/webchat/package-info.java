/**
 * Web chat: the chat methods of the WebSocket protocol, and the web app. The channel has no {@code
 * Outlet}. {@code SessionEventBroadcaster} converts session events into {@code chat} events, by run
 * id, for generic clients, and into {@code session} events for the web app.
 */
@NullMarked
package dev.laneway.webchat;

import org.jspecify.annotations.NullMarked;
