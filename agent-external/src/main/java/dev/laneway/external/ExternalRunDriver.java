package dev.laneway.external;

import dev.laneway.external.ProcessEventQueue.Event;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.support.agent.TurnInput;
import dev.laneway.support.process.RpcException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Executes one run against an agent process, entirely on the run's thread.
 *
 * <p>An acknowledged steering message is not yet delivered. It is <em>sent</em> until the agent
 * echoes it into its history, <em>echoed</em> until model output follows, and then consumed. One
 * that is unconsumed when the turn ends is requeued.
 */
final class ExternalRunDriver {
  /** The time that the agent has to confirm an interrupt before its process is killed. */
  private static final Duration INTERRUPT_TIMEOUT = Duration.ofSeconds(2);

  private final AgentRun run;
  private final AgentProtocolClient client;
  private final AgentProcessConnection connection;
  private final Time time;
  private final Duration progressTimeout;
  private final TurnBuffer turnBuffer;
  private final ProviderMonitor provider;
  private final Suspension sentPrompt;
  private final List<Entry.User> consumedMessages = new ArrayList<>();
  private final Deque<SteeringBatch> sentSteers = new ArrayDeque<>();
  private final Deque<SteeringBatch> echoedSteers = new ArrayDeque<>();
  private TurnState turnState = TurnState.ENDED;
  private RunActivity activity = new RunActivity.ModelCall();
  private Instant lastProgressTime;
  private boolean answerPending = true;
  private boolean runFinished;
  private boolean turnStarted;
  private boolean turnInterrupted;
  private volatile boolean attached = true;

  private enum TurnState {
    /** The start request is unconfirmed, so the turn may or may not be running. */
    REQUESTED,
    RUNNING,
    ENDED
  }

  ExternalRunDriver(
      AgentRun run,
      AgentProtocolClient client,
      ProviderMonitor provider,
      Time time,
      Duration progressTimeout,
      Suspension sentPrompt) {
    this.provider = provider;
    this.run = run;
    this.client = client;
    this.connection = client.getConnection();
    this.time = time;
    this.progressTimeout = progressTimeout;
    this.turnBuffer = new TurnBuffer(run);
    this.lastProgressTime = time.steady().instant();
    this.sentPrompt = sentPrompt;
  }

  /** Returns what the thread contains: the run's prompt and the consumed steering messages. */
  Suspension createSuspension() {
    return sentPrompt.withTurn(consumedMessages, turnInterrupted);
  }

  boolean hasStartedTurn() {
    return turnStarted;
  }

  void executeRun(TurnInput prompt) throws AgentException, InterruptedException {
    connection.getEventQueue().startListening();
    try {
      run.onSteer(() -> {
        if (attached) {
          connection.getEventQueue().enqueueEvent(new Event.SteersPending());
        }
      });
      for (TurnInput input = prompt; input != null; input = prepareNextTurn()) {
        turnState = TurnState.REQUESTED;
        client.startTurn(input);
        turnStarted = true;
        turnState = TurnState.RUNNING;
        reportProgress(new RunActivity.ModelCall());
        while (turnState == TurnState.RUNNING && !runFinished) {
          handleEvent(connection.getEventQueue().takeEvent());
        }
      }
    } catch (RpcException e) {
      throw new AgentException("the agent rejected the message", String.valueOf(e.getMessage()), e);
    } catch (IOException e) {
      throw new AgentException("the agent's process stopped", String.valueOf(e.getMessage()), e);
    } finally {
      attached = false;
      turnBuffer.flushUsage();
      resetOrTerminateProcess();
    }
  }

  /**
   * Commits the answer of the ended turn. Returns any steering messages that arrived too late for
   * it, or null if the run is finished.
   */
  private @Nullable TurnInput prepareNextTurn() throws InterruptedException {
    if (runFinished || !answerPending || !commitAnswer()) {
      return null;
    }
    Optional<SteeringBatch> lateSteer = run.takeSteers();
    lateSteer.ifPresent(echoedSteers::add);
    return lateSteer.map(steer -> TurnInput.of(steer.messages(), run)).orElse(null);
  }

  private void handleEvent(Event event) throws AgentException, IOException, InterruptedException {
    switch (event) {
      case Event.Message(var json) -> {
        for (AgentEvent agentEvent : client.translateMessage(json)) {
          handleEvent(agentEvent);
        }
      }
      case Event.SteersPending() -> sendSteers();
      case Event.Exited(String reason) -> {
        turnState = TurnState.REQUESTED;
        throw new IOException(reason);
      }
      case Event.Tick() -> {
        if (!time.steady().instant().isBefore(lastProgressTime.plus(progressTimeout))) {
          throw handleTimeout();
        }
      }
    }
  }

  /** A silent model call is the provider's failure, whereas a silent tool is this run's. */
  private AgentException handleTimeout() throws InterruptedException {
    String detail =
        "the turn was interrupted after %d s without progress (silenceTimeout)"
            .formatted(progressTimeout.toSeconds());
    return turnBuffer.hasPendingCall()
        ? new AgentException("the agent stopped responding", detail)
        : handleFailure(new TurnFailure(TurnFailure.Kind.TRANSIENT, detail));
  }

  private AgentException handleFailure(TurnFailure failure) throws InterruptedException {
    if (failure.kind() == TurnFailure.Kind.TRANSIENT) {
      // The resumed run answers them from the thread. Requeued, they would be added to it again.
      consumeEchoedSteers();
      turnBuffer.completePendingCall();
    }
    return provider.reportFailure(failure);
  }

  private void handleModelOutput() throws InterruptedException {
    provider.reportOutput();
    consumeEchoedSteers();
  }

  private void handleEvent(AgentEvent agentEvent)
      throws AgentException, IOException, InterruptedException {
    switch (agentEvent) {
      case AgentEvent.TextDelta(String delta) -> {
        handleModelOutput();
        turnBuffer.appendText(delta);
        reportProgress(new RunActivity.ModelCall());
      }
      case AgentEvent.MessageCompleted(String text) -> {
        if (!text.isEmpty()) {
          handleModelOutput();
        }
        turnBuffer.endMessage(text);
        reportProgress(new RunActivity.ModelCall());
      }
      case AgentEvent.ToolStarted(ToolCall call) -> {
        handleModelOutput();
        turnBuffer.startToolCall(call);
        reportProgress(new RunActivity.ToolUse(call.name()));
      }
      case AgentEvent.ToolEnded(String id, String output, boolean error) -> {
        turnBuffer.endToolCall(id, output, error);
        reportProgress(new RunActivity.ModelCall());
      }
      case AgentEvent.HiddenOutput(int length) -> {
        provider.reportOutput();
        turnBuffer.countOutput(length);
        reportProgress(new RunActivity.ModelCall());
      }
      case AgentEvent.SteerEchoed() -> handleSteerEchoed();
      case AgentEvent.UsageReported(TokenUsage usage) -> turnBuffer.addUsage(usage);
      case AgentEvent.PermissionRequested(String request, Consumer<Boolean> reply) ->
          requestApproval(request, reply);
      case AgentEvent.Progress() ->
          reportProgress(
              activity instanceof RunActivity.ModelCall ? activity : new RunActivity.Status());
      case AgentEvent.TurnEnded ended -> handleTurnEnded(ended.failure());
    }
  }

  private void reportProgress(RunActivity currentActivity) {
    activity = currentActivity;
    lastProgressTime = time.steady().instant();
    run.reportProgress(currentActivity);
  }

  private void requestApproval(String request, Consumer<Boolean> reply)
      throws InterruptedException {
    boolean approved = false;
    try {
      // After a restart during the wait, the agent continues with its tools and asks again.
      SavedState.saveSuspension(run, createSuspension().withPendingApproval());
      boolean decision = run.requestApproval(request);
      SavedState.saveSuspension(run, null);
      approved = decision;
    } finally {
      reply.accept(approved);
    }
    reportProgress(new RunActivity.Status());
  }

  private void sendSteers() throws IOException, InterruptedException {
    SteeringBatch steer = run.takeSteers().orElse(null);
    if (steer == null) {
      return;
    }
    sentSteers.add(steer);
    if (!client.sendSteer(steer.id(), TurnInput.of(steer.messages(), run))) {
      run.requeueSteers(sentSteers.removeLast());
    }
  }

  private void handleSteerEchoed() throws InterruptedException {
    if (sentSteers.isEmpty()) {
      return;
    }
    echoedSteers.add(sentSteers.remove());
    // Text that precedes the steering message, with no tool call after it, is the complete answer
    // to the earlier messages.
    if (turnBuffer.hasText()) {
      commitAnswer();
    }
  }

  private void consumeEchoedSteers() throws InterruptedException {
    while (!echoedSteers.isEmpty()) {
      SteeringBatch steer = echoedSteers.remove();
      turnBuffer.consumeSteer(steer);
      consumedMessages.addAll(steer.messages());
      answerPending = true;
    }
  }

  private boolean commitAnswer() throws InterruptedException {
    answerPending = false;
    runFinished = !turnBuffer.commitAnswer();
    return !runFinished;
  }

  private void handleTurnEnded(@Nullable TurnFailure failure)
      throws AgentException, InterruptedException {
    turnState = TurnState.ENDED;
    if (failure != null) {
      throw handleFailure(failure);
    }
    provider.reportOutput();
    for (SteeringBatch undelivered :
        Stream.concat(echoedSteers.stream(), sentSteers.stream()).toList().reversed()) {
      run.requeueSteers(undelivered);
    }
    echoedSteers.clear();
    if (!sentSteers.isEmpty() && !tryResetProcess()) {
      connection.close();
    }
  }

  /**
   * Ensures that the next run finds either a process with no active turn or queued steering
   * message, or no process.
   */
  private void resetOrTerminateProcess() {
    boolean aborted = Thread.interrupted();
    if ((turnState != TurnState.ENDED || !sentSteers.isEmpty()) && !tryResetProcess()) {
      connection.close();
      connection.getProcess().exit().copy().completeOnTimeout("", 1, TimeUnit.SECONDS).join();
    }
    connection.getEventQueue().stopListening();
    if (aborted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean tryResetProcess() {
    sentSteers.clear();
    try {
      if (turnState == TurnState.REQUESTED
          || (turnState == TurnState.RUNNING && !interruptTurn())) {
        return false;
      }
      client.cleanUpTurn();
      return true;
    } catch (IOException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /**
   * Uses System.nanoTime, because the timeout applies to a real process that a fake clock cannot
   * advance.
   */
  private boolean interruptTurn() throws InterruptedException {
    turnInterrupted = true;
    client.interruptTurn();
    long deadline = System.nanoTime() + INTERRUPT_TIMEOUT.toNanos();
    while (turnState == TurnState.RUNNING) {
      Duration remaining = Duration.ofNanos(deadline - System.nanoTime());
      Event event = remaining.isPositive() ? connection.getEventQueue().pollEvent(remaining) : null;
      if (event == null || event instanceof Event.Exited) {
        return false;
      }
      if (event instanceof Event.Message(var json)) {
        for (AgentEvent agentEvent : client.translateMessage(json)) {
          if (agentEvent instanceof AgentEvent.PermissionRequested permission) {
            permission.reply().accept(false);
          } else if (agentEvent instanceof AgentEvent.TurnEnded) {
            turnState = TurnState.ENDED;
          }
        }
      }
    }
    return true;
  }
}
