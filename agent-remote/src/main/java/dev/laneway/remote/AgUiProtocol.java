package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.session.Entry;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Collectors;
import okhttp3.Request;

/**
 * AG-UI over HTTP with server-sent events. Closing the response is the protocol's only way to
 * cancel a run.
 */
record AgUiProtocol(RemoteClient client) implements RemoteProtocol {
  private static final int HTTP_CONTENT_TOO_LARGE = 413;
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(10);

  @Override
  public Answer executeTurn(RemoteTurn turn) throws RemoteFailure, InterruptedException {
    if (turn.getState().contextId().isEmpty()) {
      turn.saveState(turn.getState().withContextId(UUID.randomUUID().toString()));
    }
    AgUiHistory history = AgUiHistory.read(turn);
    turn.beginSend();
    try (Registration _ = turn.getRun().onAbort(turn::cancelCalls)) {
      while (true) {
        try {
          return streamRun(turn, history);
        } catch (RemoteFailure e) {
          if (e.getCode() != HTTP_CONTENT_TOO_LARGE || !history.hasEarlierTurns()) {
            throw e;
          }
          history = history.dropOlderHalf();
        }
      }
    }
  }

  private Answer streamRun(RemoteTurn turn, AgUiHistory history)
      throws RemoteFailure, InterruptedException {
    var output = new AgUiOutput(turn);
    Request.Builder request =
        new Request.Builder()
            .url(client.getUrl())
            .header("Accept", "text/event-stream")
            .post(PlatformHttp.json(encodeInput(turn, history)));
    try (RemoteCall call = turn.createCall(request)) {
      while (!output.hasFinished()) {
        JsonNode event = call.readNext();
        if (event == null) {
          throw RemoteFailure.ofMalformedOutput("The stream ended without RUN_FINISHED.");
        }
        output.applyEvent(event);
      }
    }
    history.saveWindow();
    turn.saveState(turn.getState().withPending(output.getInterrupts()));
    output.commitMessages();
    return output.toAnswer();
  }

  private static ObjectNode encodeInput(RemoteTurn turn, AgUiHistory history) {
    AgentRun run = turn.getRun();
    ObjectNode input =
        Json.MAPPER
            .createObjectNode()
            .put("threadId", turn.getState().contextId())
            .put("runId", UUID.randomUUID().toString());
    input.set("messages", history.encodeMessages());
    input.putObject("state");
    input.putArray("tools");
    ObjectNode origin = turn.describeOrigin();
    input.putObject("forwardedProps").set("laneway", origin);
    ArrayNode context = input.putArray("context");
    context
        .addObject()
        .put("description", "The chat and the sender of the latest message")
        .put("value", origin.toString());
    String instructions = run.chatInstructions().formatText();
    if (!instructions.isEmpty()) {
      context
          .addObject()
          .put("description", "Instructions for this chat")
          .put("value", instructions);
    }
    turn.getState()
        .pending()
        .forEach((id, replyType) -> {
          ObjectNode resume = input.withArrayProperty("resume").addObject().put("interruptId", id);
          if (replyType.equals(AgUiOutput.TEXT_REPLY)) {
            resume
                .put("status", "resolved")
                .put(
                    "payload",
                    run.getPrompt().stream()
                        .map(Entry.User::text)
                        .collect(Collectors.joining("\n")));
          } else {
            resume.put("status", "cancelled");
          }
        });
    return input;
  }

  /** The protocol has no request without an effect, so any HTTP response to a GET counts. */
  @Override
  public String probeServer() throws RemoteFailure, InterruptedException {
    try (var call =
        new RemoteCall(
            client.createCall(new Request.Builder().url(client.getUrl()), PROBE_TIMEOUT))) {
      call.readNext();
    } catch (RemoteFailure e) {
      if (e.isTransient() || e.getCode() == 401 || e.getCode() == 403) {
        throw e;
      }
    }
    return "the server is reachable";
  }
}
