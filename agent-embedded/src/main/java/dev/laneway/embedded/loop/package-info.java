/**
 * The model-and-tools loop of one run. {@link dev.laneway.embedded.loop.AgentLoop} alternates model
 * calls and tool calls, {@code FallbackModelInvoker} recovers from model errors, and {@code
 * RunTranscript} builds the messages of each request.
 */
@NullMarked
package dev.laneway.embedded.loop;

import org.jspecify.annotations.NullMarked;
