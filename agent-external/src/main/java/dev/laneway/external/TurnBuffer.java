package dev.laneway.external;

import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers an external agent's text and token usage between commits.
 *
 * <p>The history requires each tool call's result before any other entry, but an agent may run
 * tools concurrently or in the background. A call that is still pending at the next entry gets a
 * placeholder result; the agent's own thread has the actual result.
 */
final class TurnBuffer {
  private static final int MAX_RESULT_CHARS = 4000;
  private static final int MAX_OUTPUT_CHARS = 2_000_000;
  private static final String MESSAGE_SEPARATOR = "\n\n";

  private final AgentRun run;
  private final List<String> completedMessages = new ArrayList<>();
  private final StringBuilder currentMessage = new StringBuilder();
  private TokenUsage usage = TokenUsage.NONE;
  private @Nullable ToolCall pendingCall;
  private long uncommittedChars;

  TurnBuffer(AgentRun run) {
    this.run = run;
  }

  /** Counts {@code length} characters of model output, and fails a reply that does not end. */
  void countOutput(int length) throws AgentException {
    uncommittedChars += length;
    if (uncommittedChars > MAX_OUTPUT_CHARS) {
      throw new AgentException(
          "the agent's reply is too long",
          "the turn was interrupted after more than " + MAX_OUTPUT_CHARS + " characters of output");
    }
  }

  boolean hasPendingCall() {
    return pendingCall != null;
  }

  void appendText(String delta) throws AgentException {
    if (!delta.isEmpty()) {
      countOutput(delta.length());
      run.streamDelta(
          currentMessage.isEmpty() && !completedMessages.isEmpty()
              ? MESSAGE_SEPARATOR + delta
              : delta);
      currentMessage.append(delta);
    }
  }

  void endMessage(String fullText) throws AgentException {
    if (fullText.startsWith(currentMessage.toString())) {
      appendText(fullText.substring(currentMessage.length()));
    } else {
      countOutput(fullText.length());
    }
    currentMessage.setLength(0);
    if (!fullText.isEmpty()) {
      completedMessages.add(fullText);
    }
  }

  void addUsage(TokenUsage additionalUsage) {
    usage = usage.plus(additionalUsage);
  }

  /** Records the token usage since the last commit. */
  void flushUsage() {
    run.recordUsage(takeUsage());
  }

  boolean hasText() {
    return !completedMessages.isEmpty() || !currentMessage.isEmpty();
  }

  void startToolCall(ToolCall call) throws InterruptedException {
    completePendingCall();
    run.commitToolCalls(takeText(), List.of(call), takeUsage());
    pendingCall = call;
  }

  void endToolCall(String callId, String output, boolean error) throws InterruptedException {
    if (pendingCall != null && pendingCall.id().equals(callId)) {
      String storedOutput = output.length() > MAX_RESULT_CHARS ? truncateOutput(output) : output;
      run.commitToolResult(new Entry.ToolResult(callId, pendingCall.name(), storedOutput, error));
      pendingCall = null;
    }
  }

  void consumeSteer(SteeringBatch steer) throws InterruptedException {
    completePendingCall();
    run.consumeSteers(steer);
  }

  /** Commits the buffered text as an answer. Returns true if the run continues. */
  boolean commitAnswer() throws InterruptedException {
    completePendingCall();
    return run.commitAnswer(takeText(), takeUsage());
  }

  void completePendingCall() throws InterruptedException {
    if (pendingCall != null) {
      endToolCall(pendingCall.id(), "Still running when the agent went on.", false);
    }
  }

  private String takeText() {
    if (!currentMessage.isEmpty()) {
      completedMessages.add(currentMessage.toString());
      currentMessage.setLength(0);
    }
    uncommittedChars = 0;
    String text = String.join(MESSAGE_SEPARATOR, completedMessages);
    completedMessages.clear();
    return text;
  }

  private TokenUsage takeUsage() {
    TokenUsage uncommittedUsage = usage;
    usage = TokenUsage.NONE;
    return uncommittedUsage;
  }

  private static String truncateOutput(String output) {
    return output.substring(0, output.offsetByCodePoints(MAX_RESULT_CHARS, -1)) + "…";
  }
}
