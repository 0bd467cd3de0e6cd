package dev.laneway.remote;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Accumulates the events of one AG-UI run into an answer and into the messages that later runs
 * replay.
 */
final class AgUiOutput {
  /** The reply type of an interrupt that the user's next message resolves. */
  static final String TEXT_REPLY = "text";

  private static final int MAX_ITEM_COUNT = 2000;
  private static final String SEPARATOR = "\n\n";

  /** A message of the run. {@code toolCallId} is empty unless it is a tool's result. */
  private record Message(String role, StringBuilder content, String toolCallId) {}

  private record Call(String messageId, String name, StringBuilder arguments) {}

  private final RemoteTurn turn;
  private final Map<String, Message> messages = new LinkedHashMap<>();
  private final Map<String, Call> calls = new LinkedHashMap<>();
  private final Map<String, String> interrupts = new LinkedHashMap<>();
  private final List<String> closingTexts = new ArrayList<>();
  private String currentMessageId = "";
  private String currentCallId = "";
  private String streamedMessageId = "";
  private TokenUsage usage = TokenUsage.NONE;
  private boolean finished;

  AgUiOutput(RemoteTurn turn) {
    this.turn = turn;
  }

  boolean hasFinished() {
    return finished;
  }

  /** Returns the reply type of each interrupt, by id. */
  Map<String, String> getInterrupts() {
    return interrupts;
  }

  void applyEvent(JsonNode event) throws RemoteFailure {
    String type = RemoteTurn.requireId(event, "type");
    turn.countEvent(
        event.path("delta").asText().length() + event.path("content").asText().length());
    turn.getRun().reportProgress(new RunActivity.ModelCall());
    // A subagent's output is internal to the agent.
    if (event.hasNonNull("subagentRunId")) {
      return;
    }
    switch (type) {
      case "TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK" ->
          applyText(event, type.endsWith("CONTENT"));
      case "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK" -> applyToolCall(event);
      case "TOOL_CALL_RESULT" ->
          messages.put(
              RemoteTurn.requireId(event, "messageId"),
              new Message(
                  "tool",
                  new StringBuilder(toText(event.path("content"))),
                  RemoteTurn.requireId(event, "toolCallId")));
      case "MESSAGES_SNAPSHOT" -> applySnapshot(event.path("messages"));
      case "RUN_FINISHED" -> applyFinish(event);
      case "RUN_ERROR" -> {
        turn.getRun().recordUsage(sumUsage(event));
        throw RemoteFailure.ofAgentError(event.path("message").asText());
      }
      default -> {}
    }
    if (messages.size() + calls.size() + interrupts.size() > MAX_ITEM_COUNT) {
      throw RemoteFailure.ofExcessiveOutput(
          "The run has more than " + MAX_ITEM_COUNT + " messages, tool calls and interrupts.");
    }
  }

  private void applyText(JsonNode event, boolean requiresDelta) throws RemoteFailure {
    if (event.hasNonNull("messageId") || currentMessageId.isEmpty()) {
      currentMessageId = RemoteTurn.requireId(event, "messageId");
    }
    if ((requiresDelta || event.hasNonNull("delta")) && !event.path("delta").isTextual()) {
      throw RemoteFailure.ofMalformedOutput(
          "delta must be a string in " + RemoteFailure.quoteText(event.toString()));
    }
    Message message = getOrAddMessage(currentMessageId, event.path("role").asText("assistant"));
    String delta = event.path("delta").asText("");
    message.content().append(delta);
    if (!delta.isEmpty() && message.role().equals("assistant")) {
      boolean startsMessage =
          !streamedMessageId.isEmpty() && !streamedMessageId.equals(currentMessageId);
      streamedMessageId = currentMessageId;
      turn.getRun().streamDelta(startsMessage ? SEPARATOR + delta : delta);
    }
  }

  private Message getOrAddMessage(String id, String role) {
    return messages.computeIfAbsent(id, _ -> new Message(role, new StringBuilder(), ""));
  }

  private void applyToolCall(JsonNode event) throws RemoteFailure {
    if (event.hasNonNull("toolCallId") || currentCallId.isEmpty()) {
      currentCallId = RemoteTurn.requireId(event, "toolCallId");
    }
    Call call = calls.get(currentCallId);
    if (call == null) {
      String parentId =
          event.path("parentMessageId").asText("").isEmpty()
              ? currentCallId
              : RemoteTurn.requireId(event, "parentMessageId");
      call = new Call(parentId, RemoteTurn.requireId(event, "toolCallName"), new StringBuilder());
      calls.put(currentCallId, call);
      getOrAddMessage(parentId, "assistant");
      turn.getRun().reportProgress(new RunActivity.ToolUse(call.name()));
    }
    call.arguments().append(event.path("delta").asText(""));
  }

  /**
   * Replaces the run's messages with those after the snapshot's last user message, if there are
   * any.
   */
  private void applySnapshot(JsonNode snapshot) throws RemoteFailure {
    List<JsonNode> latest =
        snapshot.valueStream().toList().reversed().stream()
            .takeWhile(message -> !message.path("role").asText().equals("user"))
            .toList()
            .reversed();
    if (latest.isEmpty()) {
      return;
    }
    messages.clear();
    calls.clear();
    for (JsonNode message : latest) {
      if (message.hasNonNull("subagentRunId")) {
        continue;
      }
      String id = RemoteTurn.requireId(message, "id");
      messages.put(
          id,
          new Message(
              message.path("role").asText(),
              new StringBuilder(toText(message.path("content"))),
              message.path("toolCallId").asText("")));
      for (JsonNode call : message.path("toolCalls")) {
        calls.put(
            RemoteTurn.requireId(call, "id"),
            new Call(
                id,
                call.at("/function/name").asText(),
                new StringBuilder(call.at("/function/arguments").asText())));
      }
    }
  }

  private void applyFinish(JsonNode event) throws RemoteFailure {
    finished = true;
    usage = sumUsage(event);
    if (event.at("/outcome/type").asText().equals("cancelled")) {
      turn.getRun().recordUsage(usage);
      throw RemoteFailure.ofRequest(
          "the remote agent cancelled its run", "RUN_FINISHED has the outcome cancelled.");
    }
    for (JsonNode interrupt : event.at("/outcome/interrupts")) {
      // Free text must not pass for an approval or a structured reply.
      boolean acceptsText =
          interrupt.hasNonNull("responseSchema")
              ? interrupt.at("/responseSchema/type").asText().equals("string")
              : interrupt.path("reason").asText().equals("input_required");
      interrupts.put(
          RemoteTurn.requireId(interrupt, "id"), acceptsText ? TEXT_REPLY : "unsupported");
      closingTexts.add(interrupt.path("message").asText("The agent is waiting for input."));
    }
    if (joinTexts().isEmpty() && event.hasNonNull("result")) {
      closingTexts.add(toText(event.path("result")));
    }
  }

  private static TokenUsage sumUsage(JsonNode event) {
    return event
        .path("usage")
        .valueStream()
        .map(item ->
            new TokenUsage(
                readCount(item, "inputTokens"),
                readCount(item, "outputTokens"),
                readCount(item, "cachedInputTokens"),
                readCount(item, "cacheWriteInputTokens"),
                readCount(item, "reasoningTokens")))
        .reduce(TokenUsage.NONE, TokenUsage::plus);
  }

  private static long readCount(JsonNode usage, String field) {
    return Math.clamp(usage.path(field).asLong(), 0, Integer.MAX_VALUE);
  }

  private static String toText(JsonNode content) {
    return content.isContainerNode() ? content.toString() : content.asText("");
  }

  private String joinTexts() {
    return Stream.concat(
            messages.values().stream()
                .filter(message -> message.role().equals("assistant"))
                .map(message -> message.content().toString()),
            closingTexts.stream())
        .filter(text -> !text.isBlank())
        .collect(Collectors.joining(SEPARATOR));
  }

  RemoteProtocol.Answer toAnswer() {
    return new RemoteProtocol.Answer(joinTexts(), usage);
  }

  /** Stores the tool calls that have results, and attaches the id of the answer's message. */
  void commitMessages() throws InterruptedException {
    AgentRun run = turn.getRun();
    Map<String, String> resultIdsByCall = new HashMap<>();
    messages.forEach((id, message) -> resultIdsByCall.put(message.toolCallId(), id));
    Map<String, List<ToolCall>> callsByMessage = new HashMap<>();
    calls.forEach((id, call) -> {
      if (resultIdsByCall.containsKey(id)) {
        callsByMessage
            .computeIfAbsent(call.messageId(), _ -> new ArrayList<>())
            .add(
                new ToolCall(
                    id,
                    call.name(),
                    call.arguments().isEmpty() ? "{}" : call.arguments().toString()));
      }
    });
    String answerId = "";
    for (Map.Entry<String, Message> entry : messages.entrySet()) {
      List<ToolCall> answeredCalls = callsByMessage.get(entry.getKey());
      if (answeredCalls != null) {
        Map<String, String> resultIds =
            answeredCalls.stream()
                .collect(
                    Collectors.toMap(
                        ToolCall::id, call -> requireNonNull(resultIdsByCall.get(call.id()))));
        run.attachProviderData(AgUiHistory.encodeMessageIds(turn, entry.getKey(), resultIds));
        run.commitToolCalls("", answeredCalls, TokenUsage.NONE);
        for (ToolCall call : answeredCalls) {
          run.commitToolResult(
              new Entry.ToolResult(
                  call.id(),
                  call.name(),
                  requireNonNull(messages.get(resultIds.get(call.id()))).content().toString(),
                  false));
        }
      } else if (entry.getValue().role().equals("assistant")
          && !entry.getValue().content().isEmpty()) {
        answerId = entry.getKey();
      }
    }
    run.attachProviderData(
        answerId.isEmpty() ? "" : AgUiHistory.encodeMessageIds(turn, answerId, Map.of()));
  }
}
