package dev.laneway.pipeline.api;

import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.store.model.StoredMessage;
import java.util.List;

/** The additional run operations that a {@link RunToolSource}'s tools can use. */
public interface PipelineRun extends AgentRun {
  /** Returns the message that started the run. */
  StoredMessage message();

  /** Returns the messages that the model has received and not answered yet, oldest first. */
  List<StoredMessage> listUnanswered() throws InterruptedException;

  /**
   * Releases the run's lane permits to wait for {@code otherSession}. {@link #endWait} must follow.
   *
   * @return false if the wait would deadlock, in which case no permit is released
   */
  boolean beginWait(String otherSession) throws InterruptedException;

  /** Blocks until the run has reacquired its permits. */
  void endWait() throws InterruptedException;
}
