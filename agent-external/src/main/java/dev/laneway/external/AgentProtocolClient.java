package dev.laneway.external;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.support.agent.TurnInput;
import java.io.IOException;
import java.util.List;

/** The protocol client of one agent process. Confined to the thread of the current run. */
interface AgentProtocolClient {
  AgentProcessConnection getConnection();

  /** Performs the handshake, then resumes the saved agent thread or starts a new one. */
  OpenedThread openThread() throws IOException, InterruptedException;

  /** Starts a turn, which ends with a {@link AgentEvent.TurnEnded} event. */
  void startTurn(TurnInput input) throws IOException, InterruptedException;

  /**
   * Sends a steering message to the active turn. Returns true if the agent acknowledged it, which
   * does not imply that the model has received it.
   */
  boolean sendSteer(String id, TurnInput input) throws IOException, InterruptedException;

  /** Translates a protocol message to zero or more events. */
  List<AgentEvent> translateMessage(JsonNode message);

  /** Requests that the active turn end, without waiting. */
  void interruptTurn();

  /** Releases the resources of a turn that was interrupted or has undelivered steering messages. */
  default void cleanUpTurn() throws IOException, InterruptedException {}

  /**
   * An open agent thread.
   *
   * @param resumed true if it is the saved thread, with its history
   */
  record OpenedThread(String threadId, boolean resumed) {}
}
