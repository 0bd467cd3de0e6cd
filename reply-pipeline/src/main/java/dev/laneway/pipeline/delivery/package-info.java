/** Outbound delivery: the outbox, rate limits, previews, typing indicators and reactions. */
@NullMarked
package dev.laneway.pipeline.delivery;

import org.jspecify.annotations.NullMarked;
