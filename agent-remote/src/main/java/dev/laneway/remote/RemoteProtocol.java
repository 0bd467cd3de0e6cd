package dev.laneway.remote;

import dev.laneway.plugin.agent.TokenUsage;

/** One wire protocol of remote agents. Implementations are thread-safe. */
interface RemoteProtocol {
  /** The result of a turn. Its files and provider data are already attached to the run. */
  record Answer(String text, TokenUsage usage) {}

  /**
   * Gets the answer to {@code turn}, and cancels the remote work if the run is stopped or the turn
   * fails.
   */
  Answer executeTurn(RemoteTurn turn) throws RemoteFailure, InterruptedException;

  /** Checks the server without starting work, and returns a description of it. */
  String probeServer() throws RemoteFailure, InterruptedException;

  default boolean supportsSteering() {
    return false;
  }
}
