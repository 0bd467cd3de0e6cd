package dev.laneway.embedded.loop;

import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.session.ToolCall;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Normalizes messages for the strictest provider: the first is a user message, the last is not an
 * assistant message, roles alternate, no text is empty, and each tool call is well formed and
 * followed by its result.
 */
public final class MessageSequenceNormalizer {
  private final List<ModelMessage> messages = new ArrayList<>();
  private final ToolCallIdAllocator idAllocator = new ToolCallIdAllocator();
  private final Deque<PendingCall> pendingCalls = new ArrayDeque<>();

  private MessageSequenceNormalizer() {}

  public static List<ModelMessage> normalizeMessages(List<ModelMessage> messages) {
    var normalizer = new MessageSequenceNormalizer();
    for (ModelMessage message : messages) {
      switch (message) {
        case ModelMessage.User user -> normalizer.appendUserMessage(user);
        case ModelMessage.Assistant assistant -> normalizer.appendAssistantMessage(assistant);
        case ModelMessage.ToolResult result -> normalizer.appendToolResult(result);
      }
    }
    normalizer.failPendingCalls();
    if (normalizer.messages.isEmpty()
        || normalizer.messages.getLast() instanceof ModelMessage.Assistant) {
      normalizer.appendUserMessage(
          new ModelMessage.User("[Go on from where the conversation stopped.]"));
    }
    return normalizer.messages;
  }

  private void appendUserMessage(ModelMessage.User user) {
    failPendingCalls();
    String text = user.text().isBlank() ? "[An empty message]" : user.text();
    if (!messages.isEmpty() && messages.getLast() instanceof ModelMessage.User previous) {
      messages.set(
          messages.size() - 1,
          new ModelMessage.User(
              previous.text() + "\n\n" + text,
              Stream.concat(previous.images().stream(), user.images().stream()).toList()));
    } else {
      messages.add(new ModelMessage.User(text, user.images()));
    }
  }

  private void appendAssistantMessage(ModelMessage.Assistant assistant) {
    failPendingCalls();
    String text = assistant.text();
    String providerData = assistant.providerData();
    if (text.isBlank() && assistant.calls().isEmpty()) {
      return;
    }
    if (messages.isEmpty()) {
      messages.add(new ModelMessage.User("[The conversation begins.]"));
    } else if (messages.getLast() instanceof ModelMessage.Assistant) {
      text = messages.removeLast().text() + "\n\n" + text;
      providerData = "";
    }
    List<ToolCall> calls = new ArrayList<>(assistant.calls().size());
    for (ToolCall storedCall : assistant.calls()) {
      var normalizedCall =
          new ToolCall(
              idAllocator.allocateId(storedCall.id()),
              ModelTexts.sanitizeToolName(storedCall.name()),
              ModelJson.parseObject(storedCall.arguments()).isPresent()
                  ? storedCall.arguments()
                  : "{}");
      calls.add(normalizedCall);
      pendingCalls.add(new PendingCall(storedCall.id(), normalizedCall));
    }
    messages.add(new ModelMessage.Assistant(text, calls, providerData));
  }

  private void appendToolResult(ModelMessage.ToolResult result) {
    for (Iterator<PendingCall> calls = pendingCalls.iterator(); calls.hasNext(); ) {
      PendingCall call = calls.next();
      if (call.storedId().equals(result.callId())) {
        calls.remove();
        completeCall(
            call,
            result.text().isBlank() ? "[No output]" : result.text(),
            result.error(),
            result.images());
        return;
      }
    }
  }

  private void failPendingCalls() {
    while (!pendingCalls.isEmpty()) {
      completeCall(pendingCalls.remove(), "The outcome of this call is unknown.", true, List.of());
    }
  }

  private void completeCall(PendingCall call, String text, boolean error, List<FileData> images) {
    // OpenAI's format has no error flag, so the text is prefixed as well.
    messages.add(
        new ModelMessage.ToolResult(
            call.normalizedCall().id(),
            call.normalizedCall().name(),
            error ? "Error: " + text : text,
            error,
            images));
  }

  private record PendingCall(String storedId, ToolCall normalizedCall) {}
}
