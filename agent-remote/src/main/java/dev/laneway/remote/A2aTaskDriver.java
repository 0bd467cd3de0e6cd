package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.support.Backoff;
import dev.laneway.support.Json;
import dev.laneway.support.agent.TurnInput;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Starts, continues or reattaches to the A2A task of one turn, and follows it to its end. */
final class A2aTaskDriver {
  private static final Backoff POLL_BACKOFF =
      new Backoff(Duration.ofMillis(50), Duration.ofSeconds(2));
  private static final int SEARCHED_TASK_COUNT = 10;

  private final RemoteTurn turn;
  private final A2aRpc rpc;
  private final Time time;
  private final A2aOutput output;

  /**
   * Completes with the task's id as soon as it is known, or with empty if the turn ends without
   * one.
   */
  private final CompletableFuture<Optional<String>> knownTaskId = new CompletableFuture<>();

  A2aTaskDriver(RemoteTurn turn, A2aRpc rpc, Time time) {
    this.turn = turn;
    this.rpc = rpc;
    this.time = time;
    this.output = new A2aOutput(turn);
  }

  /** Waits until the server has named the task. Thread-safe. */
  Optional<String> awaitTaskId(Duration timeout) {
    try {
      return knownTaskId.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } catch (ExecutionException | TimeoutException e) {
      return Optional.empty();
    }
  }

  boolean hasTaskEnded() {
    return output.hasEnded();
  }

  /** Returns the answer's text. */
  String driveTask() throws RemoteFailure, InterruptedException {
    try {
      if (!tryReattach()) {
        sendPrompt();
      }
      followTask();
      String text = output.finishAnswer();
      RemoteState state = turn.getState().withContextId(resolveContextId());
      if (output.awaitsInput()) {
        state =
            state
                .withTask(createTask(RemoteState.Phase.AWAITING_INPUT))
                .withPending(output.computeArtifactDigests());
      } else if (state.task() != null && state.task().phase() != RemoteState.Phase.STARTED) {
        // An earlier task must not be continued or cancelled by the next turn.
        state = state.withTask(null);
      }
      turn.saveState(state);
      return text;
    } finally {
      knownTaskId.complete(Optional.empty());
    }
  }

  /** Returns false if the server has no task for this message. */
  private boolean tryReattach() throws RemoteFailure, InterruptedException {
    RemoteState.Task stored = turn.getState().task();
    Optional<String> taskId =
        stored != null && stored.messageNumber() == turn.getMessageNumber()
            ? Optional.of(stored.id())
            : turn.mayHaveStarted() ? searchTask() : Optional.empty();
    if (taskId.isEmpty()) {
      return false;
    }
    try {
      pollTask(taskId.get());
      return true;
    } catch (RemoteFailure e) {
      if (e.getCode() != A2aRpc.TASK_NOT_FOUND) {
        throw e;
      }
      turn.saveState(turn.getState().withTask(null));
      return false;
    }
  }

  /** Finds a task whose id was never stored, by the message id in its history. */
  private Optional<String> searchTask() throws RemoteFailure, InterruptedException {
    ObjectNode params = Json.MAPPER.createObjectNode().put("pageSize", SEARCHED_TASK_COUNT);
    if (!turn.getState().contextId().isEmpty()) {
      params.put("contextId", turn.getState().contextId());
    }
    String messageId = turn.computeRequestId();
    try {
      return rpc.callMethod("ListTasks", params)
          .path("tasks")
          .valueStream()
          .filter(task ->
              task.path("history")
                  .valueStream()
                  .anyMatch(message -> message.path("messageId").asText().equals(messageId)))
          .map(task -> task.path("id").asText())
          .findFirst();
    } catch (RemoteFailure e) {
      if (e.isTransient()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private void sendPrompt() throws RemoteFailure, InterruptedException {
    AgentRun run = turn.getRun();
    RemoteState state = turn.getState();
    ObjectNode message =
        A2aRpc.encodeMessage(
            turn.computeRequestId(), TurnInput.of(run.getPrompt(), run).withRunContext(run));
    message.putObject("metadata").set("laneway", turn.describeOrigin());
    if (!state.contextId().isEmpty()) {
      message.put("contextId", state.contextId());
    }
    turn.beginSend();
    RemoteState.Task previous = state.task();
    if (previous != null && previous.phase() == RemoteState.Phase.AWAITING_INPUT) {
      try {
        sendMessage(message.deepCopy().put("taskId", previous.id()));
        return;
      } catch (RemoteFailure e) {
        // A task that has expired or ended is replaced by a new one in the same context.
        if (!output.getTaskId().isEmpty()
            || (e.getCode() != A2aRpc.TASK_NOT_FOUND
                && e.getCode() != A2aRpc.UNSUPPORTED_OPERATION)) {
          throw e;
        }
      }
    }
    sendMessage(message);
  }

  private void sendMessage(ObjectNode message) throws RemoteFailure, InterruptedException {
    ObjectNode params = A2aRpc.encodeSendParams(message);
    if (rpc.card().supportsStreaming()) {
      params.remove("configuration");
      readStream("SendStreamingMessage", params);
    } else {
      // The first snapshot of a continued task can still have its previous state.
      params.withObjectProperty("configuration").put("returnImmediately", !message.has("taskId"));
      applyEvent(rpc.callMethod("SendMessage", params));
    }
    if (!output.hasEnded() && output.getTaskId().isEmpty()) {
      throw RemoteFailure.ofMalformedOutput("The response has neither a task nor a message.");
    }
  }

  private void readStream(String method, ObjectNode params)
      throws RemoteFailure, InterruptedException {
    try (RemoteCall call = rpc.openStream(method, params)) {
      for (JsonNode response = call.readNext(); response != null; response = call.readNext()) {
        JsonNode event = A2aRpc.unwrapResult(response);
        applyEvent(event);
        // A continued task's stream can begin with the snapshot in which it awaited this input.
        if (output.hasEnded() || (output.awaitsInput() && !event.has("task"))) {
          return;
        }
      }
    }
  }

  /** Follows a task that has outlived its stream. */
  private void followTask() throws RemoteFailure, InterruptedException {
    for (int pollCount = 0; !output.hasEnded() && !output.awaitsInput(); pollCount++) {
      if (pollCount > 0) {
        time.sleep(POLL_BACKOFF.getMaxDelay(pollCount));
      }
      if (turn.isOverdue()) {
        throw RemoteFailure.ofTransient(
            RemoteFailure.Kind.DISCONNECTED, "The task is still working.", Duration.ZERO);
      }
      if (!rpc.card().supportsStreaming() || !trySubscribe()) {
        pollTask(output.getTaskId());
      }
    }
  }

  /** Returns false if the server rejects the subscription, as it does for a task that has ended. */
  private boolean trySubscribe() throws RemoteFailure, InterruptedException {
    try {
      readStream("SubscribeToTask", A2aRpc.encodeTaskParams(output.getTaskId()));
      return output.hasEnded() || output.awaitsInput();
    } catch (RemoteFailure e) {
      if (e.getCode() >= 0) {
        throw e;
      }
      return false;
    }
  }

  private void pollTask(String taskId) throws RemoteFailure, InterruptedException {
    applyEvent(
        Json.MAPPER
            .createObjectNode()
            .set("task", rpc.callMethod("GetTask", A2aRpc.encodeTaskParams(taskId))));
  }

  private void applyEvent(JsonNode event) throws RemoteFailure, InterruptedException {
    output.applyEvent(event);
    if (!output.getTaskId().isEmpty()
        && knownTaskId.complete(Optional.of(output.getTaskId()))
        && !output.hasEnded()) {
      turn.saveState(
          turn.getState()
              .withContextId(resolveContextId())
              .withTask(createTask(RemoteState.Phase.STARTED))
              .withPending(output.getDeliveredDigests()));
    }
  }

  private String resolveContextId() {
    return output.getContextId().isEmpty() ? turn.getState().contextId() : output.getContextId();
  }

  private RemoteState.Task createTask(RemoteState.Phase phase) {
    return new RemoteState.Task(turn.getMessageNumber(), output.getTaskId(), phase);
  }
}
