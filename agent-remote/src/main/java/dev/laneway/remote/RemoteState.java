package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.support.Json;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a session stores about its remote conversation.
 *
 * @param endpoint identifies the server; another server's state is discarded
 * @param contextId the A2A context or AG-UI thread; empty until there is one
 * @param task the latest A2A task, or null
 * @param pending while the agent awaits input: the digest of each delivered A2A artifact, or the
 *     reply type of each AG-UI interrupt, by id
 */
record RemoteState(
    String endpoint,
    String contextId,
    Attempt attempt,
    @Nullable Task task,
    Map<String, String> pending) {

  /**
   * What is known about the earlier attempts of one message.
   *
   * @param isIdle true if the server is executing none of them
   * @param isRepeatReported true if the chat was told that the request is repeated
   * @param failureCount how often it failed; each retry after a failure has a new remote id
   */
  record Attempt(long messageNumber, boolean isIdle, boolean isRepeatReported, int failureCount) {}

  /** The remote task that {@code messageNumber} started or continued. */
  record Task(long messageNumber, String id, Phase phase) {}

  enum Phase {
    STARTED,
    /** Its run was suspended, so a stop cannot reach it until the next run. */
    DETACHED,
    AWAITING_INPUT
  }

  static RemoteState load(AgentRun run, String endpoint) {
    JsonNode json =
        Json.parseOrMissing(run.loadState().orElse("").getBytes(StandardCharsets.UTF_8));
    if (!json.path("endpoint").asText().equals(endpoint)) {
      return new RemoteState(endpoint, "", new Attempt(-1, false, false, 0), null, Map.of());
    }
    JsonNode attempt = json.path("attempt");
    JsonNode task = json.path("task");
    return new RemoteState(
        endpoint,
        json.path("contextId").asText(),
        new Attempt(
            attempt.path("message").asLong(),
            attempt.path("idle").asBoolean(),
            attempt.path("reported").asBoolean(),
            attempt.path("failures").asInt()),
        task.isObject()
            ? new Task(
                task.path("message").asLong(),
                task.path("id").asText(),
                Phase.valueOf(task.path("phase").asText()))
            : null,
        json.path("pending")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asText())));
  }

  String encodeJson() {
    ObjectNode json =
        Json.MAPPER.createObjectNode().put("endpoint", endpoint).put("contextId", contextId);
    json.putObject("attempt")
        .put("message", attempt.messageNumber())
        .put("idle", attempt.isIdle())
        .put("reported", attempt.isRepeatReported())
        .put("failures", attempt.failureCount());
    if (task != null) {
      json.putObject("task")
          .put("message", task.messageNumber())
          .put("id", task.id())
          .put("phase", task.phase().name());
    }
    pending.forEach(json.putObject("pending")::put);
    return json.toString();
  }

  RemoteState withContextId(String contextId) {
    return new RemoteState(endpoint, contextId, attempt, task, pending);
  }

  RemoteState withAttempt(Attempt attempt) {
    return new RemoteState(endpoint, contextId, attempt, task, pending);
  }

  RemoteState withTask(@Nullable Task task) {
    return new RemoteState(endpoint, contextId, attempt, task, pending);
  }

  RemoteState withPending(Map<String, String> pending) {
    return new RemoteState(endpoint, contextId, attempt, task, pending);
  }
}
