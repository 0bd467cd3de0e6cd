package dev.laneway.bot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.RunOrigin;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.ToolCall;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * The handle that an {@link Agent} receives: the messages that start a run, and the operations that
 * answer them. Thread-safe.
 *
 * <p>A method that declares {@link InterruptedException} blocks until its effect is durable, and
 * throws it once the run has been cancelled.
 */
public final class Turn {
  private static final String SILENT_ANSWER = "NO_REPLY";

  private final AgentRun run;
  private final StringBuilder draft = new StringBuilder();
  private final AtomicBoolean answered = new AtomicBoolean();
  private final Supplier<List<Tool>> tools;
  private final Thread runThread = Thread.currentThread();
  private final AtomicBoolean cancelled;

  private Turn(AgentRun run, AtomicBoolean cancelled) {
    this.run = run;
    this.cancelled = cancelled;
    this.tools = Suppliers.memoize(run::getTools);
  }

  /** Calls {@code agent}, and commits the answer if it did not. */
  static void executeAgent(Agent agent, AgentRun run) throws AgentException, InterruptedException {
    var cancelled = new AtomicBoolean();
    var turn = new Turn(run, cancelled);
    try (var _ = run.onAbort(() -> cancelled.set(true))) {
      agent.handleTurn(turn);
    } catch (AgentException | InterruptedException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new AgentException("the agent had an internal error", e.toString(), e);
    }
    if (!turn.answered.get()) {
      String streamed = turn.takeDraft();
      turn.reply(streamed.isEmpty() ? SILENT_ANSWER : streamed);
    }
  }

  /** Returns the text of the messages, separated by line breaks. */
  public String text() {
    return messages().stream().map(Entry.User::text).collect(joining("\n"));
  }

  /**
   * Returns the messages that start the run: one, unless the queue has batched several. {@link
   * Entry.User#prompt} adds the sender, time, quote and group context.
   */
  public List<Entry.User> messages() {
    return run.getPrompt();
  }

  /** Returns the id and role of the first message's sender. */
  public Requester sender() {
    return run.getRequester();
  }

  /** Returns the channel, chat and sender name of the first message. */
  public RunOrigin origin() {
    return run.getOrigin().orElseThrow();
  }

  public String sessionKey() {
    return run.getSessionKey();
  }

  /**
   * Reads the session's history since its last reset, oldest first. It includes {@link #messages}.
   */
  public List<Entry> history() {
    return run.readHistory().stream().map(HistoryItem::entry).toList();
  }

  /** Reads the attachments of {@link #messages}: images, PDFs, and the text of other documents. */
  public List<FileData> files() {
    return messages().stream()
        .flatMap(message -> message.files().stream())
        .flatMap(file -> run.readFile(file).stream())
        .toList();
  }

  /** Returns the tools that the sender may use: those of plugins, MCP servers and the gateway. */
  public List<Tool.Spec> tools() {
    return tools.get().stream().map(Tool::getSpec).toList();
  }

  /**
   * Calls one of {@link #tools}, after any approval that it needs, and stores the call and its
   * result. Text that was streamed before is sent as a message.
   *
   * @param arguments a JSON object
   * @return an error result if there is no such tool
   */
  public Tool.Output callTool(String name, String arguments) throws InterruptedException {
    checkUnanswered();
    Optional<Tool> tool =
        tools.get().stream()
            .filter(candidate -> candidate.getSpec().name().equals(name))
            .findFirst();
    if (tool.isEmpty()) {
      return Tool.Output.failure("There is no tool named " + name + ".");
    }
    var call =
        new ToolCall("call_" + UUID.randomUUID().toString().replace("-", ""), name, arguments);
    run.commitToolCalls(takeDraft(), List.of(call), TokenUsage.NONE);
    run.reportProgress(new RunActivity.ToolUse(name));
    Tool.Output output = tool.get().call(arguments, run);
    run.commitToolResult(new Entry.ToolResult(call.id(), name, output.text(), output.error()));
    return output;
  }

  /** Appends {@code delta} to the preview of the answer. */
  public void stream(String delta) throws InterruptedException {
    checkUnanswered();
    if (isCancelled()) {
      throw new InterruptedException("the run was cancelled");
    }
    synchronized (draft) {
      draft.append(requireNonNull(delta, "delta must not be null"));
    }
    run.streamDelta(delta);
  }

  /**
   * Takes the messages that have arrived since the run started, without blocking. The answer then
   * covers them too. A message that is never taken gets its own run.
   */
  public List<Entry.User> takeSteers() throws InterruptedException {
    checkUnanswered();
    Optional<SteeringBatch> batch = run.takeSteers();
    if (batch.isPresent()) {
      run.consumeSteers(batch.get());
    }
    return batch.map(SteeringBatch::messages).orElse(List.of());
  }

  /** Calls {@code listener} on another thread whenever {@link #takeSteers} has messages. */
  public void onSteer(Runnable listener) {
    run.onSteer(listener);
  }

  /** Attaches {@code file} to the answer. */
  public void attachFile(FileData file) throws InterruptedException {
    checkUnanswered();
    run.attachFile(file);
  }

  /** Sends {@code markdown} now, without answering. It is not added to the history. */
  public void sendNotice(String markdown) throws InterruptedException {
    checkUnanswered();
    run.sendNotice(requireNonNull(markdown, "markdown must not be null"));
  }

  /**
   * Answers with {@code markdown}, which replaces the streamed text.
   *
   * @throws IllegalStateException if the run has already been answered
   */
  public void reply(String markdown) throws InterruptedException {
    requireNonNull(markdown, "markdown must not be null");
    checkUnanswered();
    answered.set(true);
    // Steers that this reserves stay queued, so each gets a run with its own sender.
    run.commitAnswer(markdown, TokenUsage.NONE);
  }

  /** Returns true after {@code /stop}, an interrupting message, a timeout or a shutdown. */
  public boolean isCancelled() {
    return cancelled.get() || runThread.isInterrupted();
  }

  /**
   * Calls {@code listener} on another thread when the run is cancelled, for work that ignores
   * interrupts.
   */
  public Registration onCancel(Runnable listener) {
    return run.onAbort(listener);
  }

  /**
   * Returns the underlying run, which has the remaining operations, such as session state and token
   * usage.
   */
  public AgentRun agentRun() {
    return run;
  }

  private String takeDraft() {
    synchronized (draft) {
      String text = draft.toString();
      draft.setLength(0);
      return text;
    }
  }

  private void checkUnanswered() {
    if (answered.get()) {
      throw new IllegalStateException(
          "the run has already been answered; use sendNotice for messages before the reply");
    }
  }
}
