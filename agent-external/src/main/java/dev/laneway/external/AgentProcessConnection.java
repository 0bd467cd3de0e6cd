package dev.laneway.external;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.external.ProcessEventQueue.Event;
import dev.laneway.support.process.Command;
import dev.laneway.support.process.JsonProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An agent process and the event queue that its current run consumes. */
final class AgentProcessConnection implements AutoCloseable {
  /** Allows for a cold start on a loaded host, which takes several seconds. */
  private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(1);

  private final ProcessEventQueue eventQueue;
  private final JsonProcess process;

  AgentProcessConnection(Command command) throws IOException {
    var eventQueue = new ProcessEventQueue();
    this.eventQueue = eventQueue;
    this.process =
        JsonProcess.start(command, message -> eventQueue.enqueueEvent(new Event.Message(message)));
    process.exit().thenAccept(reason -> eventQueue.enqueueEvent(new Event.Exited(reason)));
  }

  ProcessEventQueue getEventQueue() {
    return eventQueue;
  }

  JsonProcess getProcess() {
    return process;
  }

  boolean isAlive() {
    return !process.exit().isDone();
  }

  JsonNode callMethod(String method, Map<String, ?> params)
      throws IOException, InterruptedException {
    return awaitResponse(process.call(method, params));
  }

  JsonNode awaitResponse(CompletableFuture<JsonNode> response)
      throws IOException, InterruptedException {
    return process.await(response, REQUEST_TIMEOUT);
  }

  @Override
  public void close() {
    process.close();
  }
}
