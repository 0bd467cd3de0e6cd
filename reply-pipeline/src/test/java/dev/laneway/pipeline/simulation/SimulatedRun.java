package dev.laneway.pipeline.simulation;

import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.pipeline.run.RunContext;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.RunType;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent run, implemented as scheduled callbacks instead of a thread. It follows the {@link
 * AgentRun} contract and exercises all that it permits: hanging, failing, dying and ignoring
 * aborts.
 */
final class SimulatedRun {
  static final String ANSWER_PREFIX = "answer ";
  static final String PARAGRAPH_SEPARATOR = "\n\n";
  static final String RECOVERY_LANE = "recovery";
  private static final TokenUsage USAGE = new TokenUsage(30, 20);

  final SimulatedGateway gateway;
  final long startMillis;

  private final SimulationContext context;
  private final long connectionLossCount;
  private final List<Entry.User> prompt = new ArrayList<>();

  private final MemoryTables tables;
  private final InvariantCheckers checkers;
  private final AsyncAgentRun run;
  private final int faultsPerMille;
  private final int steerSkipPercent;
  private final int number;
  private final boolean ignoresAbort;
  private final List<String> attached = new ArrayList<>();
  private @Nullable SteeringBatch steer;
  private long abortedAt = -1;
  private boolean stopped;
  private boolean permitReleased;
  private boolean answering;
  private boolean waitingWithoutPermit;
  private boolean suspended;
  private boolean faultInjected;

  SimulatedRun(
      SimulationContext context,
      Scenario scenario,
      SimulatedGateway gateway,
      MemoryTables tables,
      InvariantCheckers checkers,
      AsyncAgentRun run) {
    this.context = context;
    this.gateway = gateway;
    this.startMillis = context.now();
    this.connectionLossCount = gateway.getConnectionLossCount();
    this.tables = tables;
    this.checkers = checkers;
    this.run = run;
    this.faultsPerMille = scenario.runFaultRate();
    this.steerSkipPercent = scenario.steerSkipPercent();
    this.number = checkers.runs().nextSequenceNumber();
    this.ignoresAbort = context.shouldInjectFault(2 * faultsPerMille);
  }

  void start() {
    context.trace(this, getRunContext().resumed() ? "resumes" : "starts", getRunContext().prompt());
    checkers.runs().onRunStarted(this);
    checkers.fairness().onRunStarted(this);
    prompt.addAll(getRunContext().prompt());
    checkers.messages().onPrompt(this, getRunContext().prompt());
    run.setLivenessCheck(() -> !stopped);
    run.onAbort(() -> {
      context.trace(this, ignoresAbort ? "ignores an abort" : "is aborted");
      abortedAt = context.now();
      if (!ignoresAbort) {
        gateway.schedule(context.pickOne(0, 5, 200), () -> endRun(null));
      }
    });
    schedule(
        context.pickOne(0, 3),
        getRunContext().getRunType() == RunType.COMPACT
            ? this::commitCompaction
            : this::takeSteers);
  }

  private void commitCompaction() {
    whenCommitted(
        run.commitCompaction("summary", getRunContext().session().lastPosition()),
        _ -> callModel());
  }

  private void takeSteers() {
    if (steer != null) {
      callModel();
      return;
    }
    whenCommitted(
        run.takeSteers(),
        taken -> {
          steer = taken.orElse(null);
          if (steer != null && ownsSession()) {
            prompt.addAll(steer.messages());
            context.trace(this, "takes", steer);
            checkers.messages().onPrompt(this, steer.messages());
          }
          callModel();
        });
  }

  private void callModel() {
    if (ownsSession()) {
      checkers.messages().checkModelCall(getSessionKey());
    }
    run.reportProgress(new RunActivity.ModelCall());
    if (hasPoison(Poison.CRASH)) {
      schedule(
          context.pickOne(1, 100), () -> gateway.crash("a poison message crashes the process"));
    } else {
      gateway.provider.callModel(this, run, this::onModelResponse);
    }
  }

  private void onModelResponse() {
    SteeringBatch takenSteer = steer;
    if (injectFault()) {
      return;
    }
    if (takenSteer == null) {
      streamResponse();
    } else if (context.nextChance(steerSkipPercent)) {
      context.trace(this, "answers with an unconsumed steer");
      commitAnswer(generateAnswer());
    } else if (context.nextChance(steerSkipPercent)) {
      context.trace(this, "requeues", takenSteer.id());
      steer = null;
      whenCommitted(run.requeueSteers(takenSteer), _ -> takeSteers());
    } else {
      context.trace(this, "consumes", takenSteer.id());
      steer = null;
      whenCommitted(run.consumeSteers(takenSteer), _ -> streamResponse());
    }
  }

  private boolean injectFault() {
    if (!context.shouldInjectFault(faultsPerMille)) {
      return false;
    }
    faultInjected = true;
    switch (context.random.nextInt(4)) {
      case 0 -> context.trace(this, "hangs");
      case 1 -> {
        context.trace(this, "dies without reporting");
        stopped = true;
      }
      case 2 -> endRun(null);
      default -> endRun(new AgentException("the model rejected the request", "400"));
    }
    return true;
  }

  private void streamResponse() {
    String text = generateAnswer();
    if (context.nextChance(50)) {
      streamDelta(text);
    }
    schedule(context.pickOne(0, 0, 20, 600), () -> callToolsOrAnswer(text));
  }

  /**
   * Calls tools for every third message, unless the history already has their results, and
   * otherwise answers.
   */
  private void callToolsOrAnswer(String text) {
    String callId = "call-" + getRunContext().message().number();
    if (getRunContext().message().number() % 3 == 0
        && getRunContext().getRunType() == RunType.REPLY
        && !hasToolResult(callId)) {
      List<ToolCall> calls =
          List.of(new ToolCall(callId, "deploy", "{}"), new ToolCall(callId + "b", "test", "{}"))
              .subList(0, context.pickOne(1, 2));
      whenCommitted(run.commitToolCalls(text, calls, USAGE), _ -> runTools(calls));
    } else {
      commitAnswer(text);
    }
  }

  private boolean hasToolResult(String callId) {
    return tables.history.getItems(getSessionKey()).stream()
        .anyMatch(item ->
            item.entry() instanceof Entry.ToolResult result && result.callId().equals(callId));
  }

  private void runTools(List<ToolCall> calls) {
    if (calls.isEmpty()) {
      takeSteers();
      return;
    }
    ToolCall call = calls.getFirst();
    run.reportProgress(new RunActivity.ToolUse(call.name()));
    checkers.runs().onToolExecuted(call.id());
    Runnable commitResult =
        () ->
            whenCommitted(
                run.commitToolResult(createResult(call.id(), call.name())),
                _ -> runTools(calls.subList(1, calls.size())));
    switch (context.random.nextInt(10)) {
      case 0 -> waitForApproval(commitResult);
      case 1 -> waitForAnotherSession(commitResult);
      case 2 -> attachFile(commitResult);
      default -> {
        if (!injectFault()) {
          schedule(context.pickOne(1, 50, 700), commitResult);
        }
      }
    }
  }

  static Entry.ToolResult createResult(String callId, String toolName) {
    return new Entry.ToolResult(callId, toolName, "done", false);
  }

  private void waitForApproval(Runnable next) {
    context.trace(this, "waits for an approval");
    waitingWithoutPermit = true;
    whenCommitted(
        run.requestApproval("", "deploy?"),
        _ -> {
          waitingWithoutPermit = run.isAborted();
          next.run();
        });
  }

  private void waitForAnotherSession(Runnable next) {
    context.trace(this, "waits for another session");
    waitingWithoutPermit = true;
    Runnable onResumed =
        () -> {
          waitingWithoutPermit = run.isAborted();
          next.run();
        };
    whenCommitted(
        run.beginWait("another"),
        _ -> schedule(200, () -> whenCommitted(run.endWait(), _ -> onResumed.run())));
  }

  private void attachFile(Runnable next) {
    String name = "file " + checkers.runs().nextSequenceNumber() + ".";
    checkers.delivery().onTextGenerated(name, getRunContext().message().source());
    attached.add(name);
    whenCommitted(run.attachFile(new FileData(name, "text/plain", new byte[1])), _ -> next.run());
  }

  private String generateAnswer() {
    String first = ANSWER_PREFIX + checkers.runs().nextSequenceNumber() + ".";
    String text =
        context.nextChance(75)
            ? first
            : first
                + PARAGRAPH_SEPARATOR
                + ANSWER_PREFIX
                + checkers.runs().nextSequenceNumber()
                + ".";
    for (String chunk : text.split(PARAGRAPH_SEPARATOR, -1)) {
      checkers.delivery().onTextGenerated(chunk, getRunContext().message().source());
    }
    return text;
  }

  private void commitAnswer(String text) {
    context.trace(this, "answers", text.replace(PARAGRAPH_SEPARATOR, " "));
    List<String> parts = new ArrayList<>(attached);
    parts.addAll(List.of(text.split(PARAGRAPH_SEPARATOR, -1)));
    attached.clear();
    answering = true;
    whenCommitted(
        run.commitAnswer(text, USAGE)
            .thenApply(continues -> {
              answering = false;
              stopped |= !continues;
              if (repliesToChat()) {
                parts.forEach(checkers.delivery()::onReplyCommitted);
              }
              return continues;
            }),
        _ -> takeSteers());
  }

  private boolean repliesToChat() {
    StoredMessage message = getRunContext().message();
    return message.source().account().equals(SimulatedGateway.CHAT)
        && getRunContext().getRunType() == RunType.REPLY
        && message.options().kind() != ExecutionOptions.Kind.BACKGROUND;
  }

  void streamText() {
    streamDelta(generateAnswer());
  }

  private void streamDelta(String text) {
    if (!gateway.holdsLocks(connectionLossCount)) {
      checkers.messages().onUnfencedDelta(text);
    }
    run.streamDelta(text);
  }

  /** Ends the run because the provider is unavailable. */
  void suspend() {
    context.trace(this, "is suspended");
    suspended = true;
    endRun(new ProviderUnavailableException("the model is overloaded", "503"));
  }

  private void endRun(@Nullable AgentException failure) {
    if (!stopped) {
      context.trace(this, failure == null ? "returns" : "fails");
      stopped = true;
      run.reportEnd(failure);
    }
  }

  /**
   * Calls {@code next} after {@code write} commits. After a failed write, only a run that ignores
   * aborts continues.
   */
  private <T> void whenCommitted(CompletableFuture<T> write, Consumer<T> next) {
    boolean abortedBeforeWrite = run.isAborted();
    var _ =
        write.whenComplete((result, failure) -> {
          if (failure == null) {
            context.checkInvariant(
                !abortedBeforeWrite, "an aborted run's writes are rejected", this);
            schedule(context.pickOne(0, 0, 2), () -> next.accept(result));
          } else if (ignoresAbort && run.isAborted() && context.nextChance(50)) {
            schedule(context.pickOne(10, 1000), this::streamResponse);
          } else {
            // A failed answer commit has already released the permit, without an abort.
            permitReleased |= answering && !run.isAborted();
            schedule(0, () -> endRun(null));
          }
        });
  }

  void schedule(long millis, Runnable task) {
    gateway.schedule(
        millis,
        () -> {
          if (!stopped && (ignoresAbort || !run.isAborted())) {
            task.run();
          }
        });
  }

  RunContext getRunContext() {
    return run.context();
  }

  String getSessionKey() {
    return getRunContext().session().key();
  }

  boolean hasPoison(Poison poison) {
    return prompt.stream().anyMatch(entry -> poison.isIn(entry.text()));
  }

  boolean hasInjectedFault() {
    return faultInjected;
  }

  boolean isSuspended() {
    return suspended;
  }

  boolean isAborted() {
    return run.isAborted();
  }

  /** A node that has lost its locks continues its runs until it detects that, but cannot commit. */
  private boolean ownsSession() {
    return !run.isAborted() && gateway.holdsLocks(connectionLossCount);
  }

  boolean isAnswering() {
    return answering;
  }

  boolean holdsSession() {
    return !stopped
        && !permitReleased
        && (abortedAt < 0 || context.now() < abortedAt + Scenario.ABORT_GRACE.toMillis());
  }

  List<String> getHeldLanes() {
    StoredMessage message = getRunContext().message();
    if (waitingWithoutPermit) {
      return List.of();
    }
    return message.state().attemptCount() < FailureInvariantChecker.MAX_ATTEMPTS
        ? message.options().lanes()
        : Stream.concat(Stream.of(RECOVERY_LANE), message.options().lanes().stream()).toList();
  }

  @Override
  public String toString() {
    return "run " + number + " in " + getSessionKey();
  }
}
