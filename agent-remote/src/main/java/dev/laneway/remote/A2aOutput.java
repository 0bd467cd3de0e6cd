package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.text.EnumNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Collectors;

/** Accumulates the events of one A2A task into an answer, and streams its artifacts' text. */
final class A2aOutput {
  private static final int MAX_ARTIFACT_COUNT = 1000;
  private static final int MAX_FILE_COUNT = 20;
  private static final String SEPARATOR = "\n\n";

  /** The task states, without their {@code TASK_STATE_} prefix. */
  private enum State {
    UNSPECIFIED,
    SUBMITTED,
    WORKING,
    INPUT_REQUIRED,
    AUTH_REQUIRED,
    COMPLETED,
    FAILED,
    CANCELED,
    REJECTED
  }

  private final RemoteTurn turn;
  private final SequencedMap<String, A2aContent> artifacts = new LinkedHashMap<>();

  /** By artifact id, the digest of the content that an earlier turn of this task delivered. */
  private Map<String, String> deliveredDigests = Map.of();

  private String taskId = "";
  private String contextId = "";
  private State state = State.UNSPECIFIED;

  /** The agent's latest message, and the state that it accompanied. */
  private A2aContent message = new A2aContent();

  private State messageState = State.UNSPECIFIED;
  private String streamedArtifactId = "";
  private int streamedLength;

  A2aOutput(RemoteTurn turn) {
    this.turn = turn;
  }

  String getTaskId() {
    return taskId;
  }

  String getContextId() {
    return contextId;
  }

  Map<String, String> getDeliveredDigests() {
    return deliveredDigests;
  }

  boolean hasEnded() {
    return switch (state) {
      case COMPLETED, FAILED, CANCELED, REJECTED -> true;
      case UNSPECIFIED, SUBMITTED, WORKING, INPUT_REQUIRED, AUTH_REQUIRED -> false;
    };
  }

  boolean awaitsInput() {
    return state == State.INPUT_REQUIRED || state == State.AUTH_REQUIRED;
  }

  /** Applies one {@code StreamResponse}. */
  void applyEvent(JsonNode event) throws RemoteFailure {
    long charCount;
    if (event.has("task")) {
      charCount = applySnapshot(event.path("task"));
    } else if (event.has("statusUpdate")) {
      applyIds(event.path("statusUpdate"), "taskId");
      charCount = applyStatus(event.at("/statusUpdate/status"));
    } else if (event.has("artifactUpdate")) {
      JsonNode update = event.path("artifactUpdate");
      applyIds(update, "taskId");
      charCount = applyArtifact(update.path("artifact"), update.path("append").asBoolean());
      deliveredDigests.remove(update.at("/artifact/artifactId").asText());
      streamArtifact(update.at("/artifact/artifactId").asText());
    } else if (event.path("message").isObject()) {
      applyContextId(event.path("message"));
      state = taskId.isEmpty() ? State.COMPLETED : state;
      charCount = applyMessage(event.path("message"));
    } else {
      throw RemoteFailure.ofMalformedOutput(
          "A result has no task, message, statusUpdate or artifactUpdate: "
              + RemoteFailure.quoteText(event.toString()));
    }
    turn.countEvent(charCount);
    // An unchanged snapshot is the result of polling, not a sign of progress.
    if (charCount > 0 || !event.has("task")) {
      turn.getRun().reportProgress(new RunActivity.ModelCall());
    }
  }

  private long applySnapshot(JsonNode task) throws RemoteFailure {
    applyIds(task, "id");
    long charCount = 0;
    for (JsonNode artifact : task.path("artifacts")) {
      A2aContent previous = artifacts.get(artifact.path("artifactId").asText());
      charCount +=
          Math.max(0, applyArtifact(artifact, false) - (previous == null ? 0 : previous.getSize()));
    }
    charCount += applyStatus(task.path("status"));
    JsonNode lastMessage = task.path("history").path(task.path("history").size() - 1);
    if (message.getSize() == 0 && lastMessage.path("role").asText().equals("ROLE_AGENT")) {
      message = A2aContent.parse(lastMessage);
    }
    return charCount;
  }

  private void applyIds(JsonNode holder, String taskIdField) throws RemoteFailure {
    String id = RemoteTurn.requireId(holder, taskIdField);
    if (taskId.isEmpty()) {
      taskId = id;
      RemoteState.Task stored = turn.getState().task();
      // A turn that is repeated after its task began to await input has not delivered its
      // artifacts.
      boolean isContinued =
          stored != null
              && stored.id().equals(id)
              && (stored.phase() != RemoteState.Phase.AWAITING_INPUT
                  || stored.messageNumber() != turn.getMessageNumber());
      deliveredDigests = new HashMap<>(isContinued ? turn.getState().pending() : Map.of());
    } else if (!id.equals(taskId)) {
      throw RemoteFailure.ofMalformedOutput(
          "An event belongs to the task "
              + RemoteFailure.quoteText(id)
              + " instead of "
              + RemoteFailure.quoteText(taskId));
    }
    applyContextId(holder);
  }

  private void applyContextId(JsonNode holder) throws RemoteFailure {
    if (!holder.path("contextId").asText("").isEmpty()) {
      contextId = RemoteTurn.requireId(holder, "contextId");
    }
  }

  private long applyStatus(JsonNode status) throws RemoteFailure {
    String name = status.path("state").asText("TASK_STATE_UNSPECIFIED");
    try {
      state = State.valueOf(name.replace("TASK_STATE_", ""));
    } catch (IllegalArgumentException e) {
      throw RemoteFailure.ofMalformedOutput(
          "The task state " + RemoteFailure.quoteText(name) + " is not one of A2A 1.0.");
    }
    return status.hasNonNull("message") ? applyMessage(status.path("message")) : 0;
  }

  private long applyMessage(JsonNode json) throws RemoteFailure {
    if (json.path("role").asText().equals("ROLE_USER")) {
      return 0;
    }
    A2aContent previous = message;
    message = A2aContent.parse(json);
    messageState = state;
    return CharSequence.compare(previous.getText(), message.getText()) == 0 ? 0 : message.getSize();
  }

  /** Returns the number of characters that {@code json} contains. */
  private long applyArtifact(JsonNode json, boolean appends) throws RemoteFailure {
    String id = RemoteTurn.requireId(json, "artifactId");
    A2aContent content =
        appends && artifacts.containsKey(id) ? artifacts.get(id) : new A2aContent();
    long initialSize = content.getSize();
    content.appendParts(json);
    artifacts.put(id, content);
    if (artifacts.size() > MAX_ARTIFACT_COUNT) {
      throw RemoteFailure.ofExcessiveOutput(
          "The task has more than " + MAX_ARTIFACT_COUNT + " artifacts.");
    }
    return content.getSize() - initialSize;
  }

  /**
   * Streams the new text of the last artifact. A draft only grows, so other changes appear in the
   * answer.
   */
  private void streamArtifact(String id) {
    Map.Entry<String, A2aContent> last = artifacts.lastEntry();
    CharSequence text = last.getValue().getText();
    if (!last.getKey().equals(id) || text.isEmpty()) {
      return;
    }
    String separator = "";
    if (!id.equals(streamedArtifactId)) {
      separator = streamedArtifactId.isEmpty() ? "" : SEPARATOR;
      streamedArtifactId = id;
      streamedLength = 0;
    }
    if (text.length() > streamedLength) {
      turn.getRun().streamDelta(separator + text.subSequence(streamedLength, text.length()));
      streamedLength = text.length();
    }
  }

  Map<String, String> computeArtifactDigests() {
    Map<String, String> digests = new HashMap<>(deliveredDigests);
    artifacts.forEach((id, content) -> digests.put(id, content.computeDigest()));
    return digests;
  }

  /**
   * Attaches the files of a task that has ended or awaits input, and returns its text.
   *
   * @throws RemoteFailure if the task did not succeed
   */
  String finishAnswer() throws RemoteFailure, InterruptedException {
    if (hasEnded() && state != State.COMPLETED) {
      throw RemoteFailure.ofRequest(
          "the remote agent's task ended as " + EnumNames.format(state),
          "The task's last message: " + RemoteFailure.quoteText(message.getText().toString()));
    }
    List<A2aContent> contents = new ArrayList<>();
    artifacts.forEach((id, content) -> {
      if (!deliveredDigests.containsKey(id)
          || !content.computeDigest().equals(deliveredDigests.get(id))) {
        contents.add(content);
      }
    });
    // Beside text artifacts, a message matters only if it asks for input. A progress note is the
    // last resort.
    boolean hasText = contents.stream().anyMatch(content -> !content.getText().isEmpty());
    if (contents.isEmpty() || (messageState == state && (awaitsInput() || !hasText))) {
      contents.add(message);
    }
    List<FileData> files =
        contents.stream().flatMap(content -> content.getFiles().stream()).toList();
    if (files.size() > MAX_FILE_COUNT) {
      throw RemoteFailure.ofExcessiveOutput("The task has more than " + MAX_FILE_COUNT + " files.");
    }
    for (FileData file : files) {
      turn.getRun().attachFile(file);
    }
    return contents.stream()
        .map(content -> content.getText().toString().stripTrailing())
        .filter(text -> !text.isEmpty())
        .collect(Collectors.joining(SEPARATOR));
  }
}
