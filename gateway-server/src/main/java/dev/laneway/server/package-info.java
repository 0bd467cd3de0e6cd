/**
 * The gateway's HTTP and WebSocket server. All connections are handled on one Netty event loop.
 * Authentication can block on the store, so it runs on a virtual thread.
 *
 * <pre>
 * HTTP:      InboundByteLimiter → HTTP codec → BodyAggregator → HttpConnection → HttpRouter → route
 * WebSocket: InboundByteLimiter → frame codec → HandshakeHandler, then ClientConnection → method
 * Outbound:  responses and events from any thread → OutboundFrameQueue → frame codec
 * </pre>
 */
@NullMarked
package dev.laneway.server;

import org.jspecify.annotations.NullMarked;
