package dev.laneway.plugin.agent;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import java.util.List;
import java.util.Optional;

/**
 * The gateway's interface to one run, passed to {@link AgentRuntime#run}.
 *
 * <p>A typical runtime calls {@link #readHistory} and then loops: it calls the model, passing text
 * to {@link #streamDelta}; it stores tool calls and their results with {@link #commitToolCalls} and
 * {@link #commitToolResult}; and it adds {@link #takeSteers} to the next model call. It returns
 * when {@link #commitAnswer} returns false.
 *
 * <p><b>Thread safety.</b> Any thread may call any method. Methods that declare {@code
 * InterruptedException} block until their write is durable, and throw it once the run has ended: it
 * was aborted or answered, or its node lost ownership of the session. No later output is stored or
 * sent.
 *
 * <p><b>Steering.</b> A steering message stays queued until {@link #consumeSteers}. If it is taken
 * but never reaches the model, it gets its own turn after the run.
 */
public interface AgentRun {
  String getSessionKey();

  RunType getType();

  /** Returns the sender who started the run. All steering messages have the same role. */
  Requester getRequester();

  /**
   * Returns the chat and the sender of the run's first message. The gateway's runs always have one.
   */
  default Optional<RunOrigin> getOrigin() {
    return Optional.empty();
  }

  /**
   * Returns true if an earlier run for these messages was interrupted, in which case the history
   * may have entries after them.
   */
  boolean isResumed();

  /**
   * Returns the stored tool calls that an interrupted run had not started, because the first one
   * waited for an approval. Execute them and commit their results before calling the model. The
   * list is empty unless {@link AgentRuntime#resumesToolCalls} is true.
   */
  default List<ToolCall> getResumedToolCalls() {
    return List.of();
  }

  /** Returns the model selected with {@code /model}, if any. */
  Optional<String> getModel();

  /** Returns the reasoning effort selected with {@code /think}, if any. */
  default Optional<ReasoningEffort> getReasoningEffort() {
    return Optional.empty();
  }

  /** Returns what this run's chat adds to the system prompt. */
  default ChatInstructions chatInstructions() {
    return ChatInstructions.NONE;
  }

  /** Returns the messages that start this run. They are already in the history. */
  List<Entry.User> getPrompt();

  /**
   * Reads the model's context: the latest {@link Entry.Compaction}, if any, followed by every user,
   * assistant and tool entry since the latest reset that it does not cover.
   */
  List<HistoryItem> readHistory();

  /**
   * Returns true if the session's previous request was stopped or superseded. It is for a runtime
   * that keeps its own history; {@link #readHistory} includes each {@linkplain
   * Entry.Unfinished#isStopMarker stop marker}.
   */
  default boolean followsStoppedRequest() {
    return false;
  }

  /**
   * Returns the texts that were posted to the chat as the agent's own since the previous turn, such
   * as a hook's answer, oldest first. It is for a runtime that keeps its own history.
   */
  default List<String> listPrecedingPosts() {
    return List.of();
  }

  /** Reads a file that a history entry references. Returns empty if retention has deleted it. */
  Optional<FileData> readFile(StoredFile file);

  /** Returns the tools that the requester's role permits. */
  List<Tool> getTools();

  /** Returns the value that {@link #saveState} last stored in this session. A reset clears it. */
  Optional<String> loadState();

  /**
   * Stores the {@code state} that the runtime needs to resume after a restart, such as a thread id.
   */
  void saveState(String state) throws InterruptedException;

  /**
   * Takes all pending steering messages not yet taken. Returns empty without blocking if there are
   * none.
   */
  Optional<SteeringBatch> takeSteers() throws InterruptedException;

  /**
   * Calls {@code listener} whenever steering messages become pending, and immediately if some
   * already are. It runs on a thread of its own.
   */
  void onSteer(Runnable listener);

  /**
   * Adds {@code batch} to the history and the run. Call it once model output has followed the
   * batch.
   */
  void consumeSteers(SteeringBatch batch) throws InterruptedException;

  /**
   * Returns an undelivered {@code batch} to its original queue position. No later message overtakes
   * it.
   */
  void requeueSteers(SteeringBatch batch) throws InterruptedException;

  /**
   * Asks the circuit breaker of {@code provider} for one call. The result is empty while the
   * provider is considered unavailable: try a fallback, or throw {@link
   * ProviderUnavailableException}.
   *
   * @param provider identifies the provider and model to operators, such as {@code
   *     openai/gpt-6.1-sol}
   */
  Optional<ProviderCall> tryBeginProviderCall(String provider);

  /**
   * Returns the W3C {@code traceparent} of the open tool call, or else of the open provider call or
   * the run. Pass it to the servers that the runtime calls. It is empty unless tracing is enabled.
   */
  default Optional<String> getTraceParent() {
    return Optional.empty();
  }

  /** Appends {@code text} to the streamed draft. Drafts are not stored. */
  void streamDelta(String text);

  /**
   * Reports progress and the current {@code activity} to the watchdog. Metrics and traces measure a
   * tool call from its {@link RunActivity.ToolUse} to {@link #commitToolResult}.
   */
  void reportProgress(RunActivity activity);

  /**
   * Stores the model's tool {@code calls} and ends the draft. Call it before executing any of them.
   */
  void commitToolCalls(String text, List<ToolCall> calls, TokenUsage usage)
      throws InterruptedException;

  /**
   * Returns the text and calls that the latest {@link #commitToolCalls} or {@link #commitAnswer}
   * stored, if an interceptor rewrote them. Later model requests must use them instead of the
   * originals.
   */
  default Optional<Entry.Assistant> findRewrittenOutput() {
    return Optional.empty();
  }

  /**
   * Stores a tool result. A call that never gets one is recorded as unknown, and is never repeated.
   */
  void commitToolResult(Entry.ToolResult result) throws InterruptedException;

  /**
   * Stores a {@code summary} that replaces all entries up to and including {@code lastPosition} in
   * the model's context.
   */
  void commitCompaction(String summary, long lastPosition) throws InterruptedException;

  /**
   * Records {@code usage} that no commit includes, such as that of a failed call. It may be called
   * after an abort.
   */
  void recordUsage(TokenUsage usage);

  /** Stores {@code file} as an attachment of the next answer. */
  void attachFile(FileData file) throws InterruptedException;

  /**
   * Stores {@code data} as the {@link Entry.Assistant#providerData} of the next committed tool
   * calls or answer.
   */
  default void attachProviderData(String data) {}

  /** Sends {@code text} to the run's chat as a gateway notice. */
  void sendNotice(String text) throws InterruptedException;

  /**
   * Asks an owner to approve {@code request}, and blocks without a lane permit. Returns false on
   * denial or timeout. The request is stored: if a resumed run repeats the same text, it receives
   * the decision on the earlier request. A {@link Tool} should declare {@link
   * Tool#getApprovalPolicy} instead, so that its call is resumed after a restart.
   */
  boolean requestApproval(String request) throws InterruptedException;

  /**
   * Answers every message in the run. The answer, history and outcomes commit in one transaction.
   *
   * @return true if the run continues because steering messages are pending or taken; false if it
   *     has ended and released its permits, in which case the runtime must return
   */
  boolean commitAnswer(String text, TokenUsage usage) throws InterruptedException;

  /**
   * Calls {@code listener} when the run is aborted, or immediately if it already was. It runs on a
   * thread of its own.
   */
  Registration onAbort(Runnable listener);

  /**
   * Returns true if the run was aborted because its session is reloaded or moves to another node.
   * Its messages are then run again, so remote work should continue. Call it from an {@link
   * #onAbort} listener.
   */
  default boolean willResume() {
    return false;
  }
}
