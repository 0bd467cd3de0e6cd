/**
 * Codex, Pi and ACP agents as child processes, one per active session.
 *
 * <p>An {@code AgentLauncher} starts a process, its {@code AgentProtocolClient} translates messages
 * to {@code AgentEvent}s, and {@code ExternalRunDriver} applies those to the run, so steering,
 * approval and cancellation have one implementation. The entry point is {@link
 * dev.laneway.external.ExternalRuntimeFactory}.
 */
@NullMarked
package dev.laneway.external;

import org.jspecify.annotations.NullMarked;
