package dev.laneway.background.tool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.background.support.RejectableRequest;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.pipeline.api.PipelineRun;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.TaskOwner;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;

/** One call of a {@link BackgroundTool}, on its run's thread. */
record ToolInvocation(
    JsonNode arguments, PipelineRun run, TransactionLoop loop, QueueInspector queues) {
  /** Returns the string argument {@code name}; empty if it is null or absent. */
  String getText(String name) {
    return arguments.path(name).asText("");
  }

  String getAgentId() {
    return SessionKey.parse(run.getSessionKey()).orElseThrow().agentId();
  }

  /** Returns the sender of {@code message} as a task owner, with the run's current role. */
  TaskOwner createOwner(StoredMessage message) {
    MessageSource source = message.source();
    return new TaskOwner(
        run.getSessionKey(), run.getRequester().owner() ? source : source.withRole(Role.MEMBER));
  }

  /** Executes {@code request} in a transaction, unless the run has ended by then. */
  <T> T callInTransaction(RejectableRequest<T> request)
      throws RequestRejectedException, InterruptedException {
    RejectableRequest<T> guardedRequest =
        transaction -> {
          if (!queues.isRunning(run.getSessionKey())) {
            throw new RequestRejectedException("the run has ended");
          }
          return request.execute(transaction);
        };
    try {
      return guardedRequest.submitTo(loop).get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RequestRejectedException rejection
          ? rejection
          : new RequestRejectedException("the gateway could not store it");
    }
  }

  /**
   * Returns the message of the sender for whom the tool is called. If several senders share the
   * run, the model must select one with the {@code for} argument.
   */
  StoredMessage findTriggerMessage() throws RequestRejectedException, InterruptedException {
    Map<String, StoredMessage> messagesBySender = new LinkedHashMap<>();
    run.listUnanswered()
        .forEach(message -> messagesBySender.putIfAbsent(message.source().senderId(), message));
    if (messagesBySender.size() < 2) {
      return messagesBySender.values().stream().findAny().orElse(run.message());
    }
    StoredMessage selected = messagesBySender.get(getText("for").strip());
    if (selected == null) {
      throw new RequestRejectedException(
          "several senders share this run, so call it again with \"for\" set to the id of the one"
              + " who asked: "
              + messagesBySender.values().stream()
                  .map(message ->
                      message.source().senderId()
                          + " wrote "
                          + Excerpts.toCodeSpan(message.content().text()))
                  .collect(Collectors.joining("; ")));
    }
    return selected;
  }
}
