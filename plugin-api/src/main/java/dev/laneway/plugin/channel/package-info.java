/**
 * The channel plugin API. A channel implements one platform's wire format, limits and markup.
 * Admission, sessions, commands, queueing, rate limiting and retries belong to the gateway.
 *
 * <pre>
 *             inbound: acknowledge when the future completes
 * platform ──▶ Channel ──▶ Inbox ──▶ admission ──▶ session queue ──▶ agent
 *                                                                      │
 * platform ◀── Outlet.send ◀── outbox ◀── Outlet.render ◀──────────────┘
 *             outbound: one blocking attempt per call, or a typed Failure
 * </pre>
 *
 * <h2>Writing a channel</h2>
 *
 * <ol>
 *   <li>Implement {@link dev.laneway.plugin.channel.ChannelPlugin} and register it in {@code
 *       META-INF/services}. The gateway binds its configuration record and creates one {@link
 *       dev.laneway.plugin.channel.Channel} per account.
 *   <li>Convert each platform event to an {@link dev.laneway.plugin.channel.InboundMessage} and
 *       pass it to the {@link dev.laneway.plugin.channel.Inbox}.
 *   <li>Implement {@link dev.laneway.plugin.channel.Outlet} to render and send answers.
 * </ol>
 *
 * <h2>Delivery guarantees</h2>
 *
 * <p>The inbox deduplicates by chat and message id, so submitting a message twice is always safe.
 * The outbox sends a chunk twice only if an attempt had an unknown result, and then reuses its
 * idempotency key.
 */
@NullMarked
package dev.laneway.plugin.channel;

import org.jspecify.annotations.NullMarked;
