/**
 * The agent runtime API. A runtime produces answers from a session's messages with blocking code;
 * {@link dev.laneway.plugin.agent.AgentRun} describes the protocol.
 */
@NullMarked
package dev.laneway.plugin.agent;

import org.jspecify.annotations.NullMarked;
