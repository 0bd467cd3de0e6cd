package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.support.agent.TurnInput;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import okhttp3.HttpUrl;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A2A 1.0 over JSON-RPC. */
final class A2aProtocol implements RemoteProtocol {
  private static final Logger log = LoggerFactory.getLogger(A2aProtocol.class);
  private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(10);

  private final RemoteClient client;
  private final boolean steering;
  private volatile @Nullable AgentCard cachedCard;

  A2aProtocol(RemoteClient client, boolean steering) {
    this.client = client;
    this.steering = steering;
  }

  static Request.Builder createRequest(HttpUrl url) {
    return new Request.Builder().url(url).header("A2A-Version", "1.0");
  }

  @Override
  public boolean supportsSteering() {
    return steering;
  }

  @Override
  public String probeServer() throws RemoteFailure, InterruptedException {
    return "the agent card describes " + AgentCard.fetch(client).name();
  }

  @Override
  public Answer executeTurn(RemoteTurn turn) throws RemoteFailure, InterruptedException {
    AgentCard card = cachedCard;
    if (card == null) {
      card = AgentCard.fetch(client);
      cachedCard = card;
    }
    var rpc = new A2aRpc(card, turn::createCall);
    var cancelRpc =
        new A2aRpc(card, request -> new RemoteCall(client.createCall(request, CANCEL_TIMEOUT)));
    RemoteState.Task previous = turn.getState().task();
    if (previous != null
        && previous.phase() == RemoteState.Phase.DETACHED
        && previous.messageNumber() != turn.getMessageNumber()) {
      cancelTask(cancelRpc, previous.id());
    }

    var driver = new A2aTaskDriver(turn, rpc, client.getTime());
    Runnable cancelWork =
        () ->
            Thread.startVirtualThread(() -> {
              driver.awaitTaskId(CANCEL_TIMEOUT).ifPresent(taskId -> cancelTask(cancelRpc, taskId));
              turn.cancelCalls();
            });
    AgentRun run = turn.getRun();
    Registration abortListener =
        run.onAbort(() -> {
          if (run.willResume()) {
            turn.cancelCalls();
          } else {
            cancelWork.run();
          }
        });
    try {
      String text = awaitAnswer(turn, rpc, driver);
      abortListener.close();
      return new Answer(text, TokenUsage.NONE);
    } catch (RemoteFailure e) {
      abortListener.close();
      if (e.getKind() != RemoteFailure.Kind.REQUEST) {
        cachedCard = null;
      }
      if (!turn.applyDeadline(e).isTransient() && !driver.hasTaskEnded()) {
        cancelWork.run();
      }
      throw e;
    }
  }

  /**
   * Runs {@code driver} on a thread that an abort does not interrupt, because only its stream can
   * name the task to cancel.
   */
  private String awaitAnswer(RemoteTurn turn, A2aRpc rpc, A2aTaskDriver driver)
      throws RemoteFailure, InterruptedException {
    var result = new FutureTask<>(driver::driveTask);
    var signals = new Semaphore(0);
    Thread.startVirtualThread(() -> {
      result.run();
      signals.release();
    });
    if (steering) {
      turn.getRun().onSteer(signals::release);
      boolean acceptsSteers = true;
      while (acceptsSteers) {
        signals.acquire();
        Optional<String> taskId = driver.awaitTaskId(client.getTurnTimeout());
        acceptsSteers =
            taskId.isPresent() && !result.isDone() && sendSteers(turn, rpc, taskId.get());
      }
    }
    try {
      return result.get();
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case RemoteFailure failure -> throw failure;
        case InterruptedException interruption -> throw interruption;
        case null, default -> throw new IllegalStateException(e);
      }
    }
  }

  /**
   * Sends the pending steers into the task. Returns false if it did not accept them, in which case
   * they stay queued.
   */
  private static boolean sendSteers(RemoteTurn turn, A2aRpc rpc, String taskId)
      throws InterruptedException {
    AgentRun run = turn.getRun();
    SteeringBatch batch = run.takeSteers().orElse(null);
    if (batch == null) {
      return true;
    }
    ObjectNode message =
        A2aRpc.encodeMessage(UUID.randomUUID().toString(), TurnInput.of(batch.messages(), run))
            .put("taskId", taskId);
    boolean accepted;
    try {
      JsonNode task = rpc.callMethod("SendMessage", A2aRpc.encodeSendParams(message)).path("task");
      accepted = task.path("id").asText().equals(taskId);
    } catch (RemoteFailure e) {
      log.debug("Task {} did not accept a steer: {}", taskId, e.getDetail());
      accepted = false;
    }
    if (accepted) {
      run.consumeSteers(batch);
    } else {
      run.requeueSteers(batch);
    }
    return accepted;
  }

  private static void cancelTask(A2aRpc rpc, String taskId) {
    try {
      rpc.callMethod("CancelTask", A2aRpc.encodeTaskParams(taskId));
    } catch (RemoteFailure e) {
      log.info(
          "The remote task {} was not cancelled: {}",
          RemoteFailure.quoteText(taskId),
          e.getDetail());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
