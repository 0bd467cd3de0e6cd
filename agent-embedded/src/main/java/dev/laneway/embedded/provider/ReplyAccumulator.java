package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.LanguageModel.FinishReason;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.support.agent.ReplyTooLargeException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates a streamed reply, and forwards its visible text and progress to the call's listener.
 */
final class ReplyAccumulator {
  /** The size that each tool call or content block adds, which bounds their number. */
  static final int ITEM_OVERHEAD_CHARS = 500;

  /** About four times the largest output of any model. */
  private static final int MAX_REPLY_CHARS = 2_000_000;

  private final LanguageModel.Listener listener;
  private final ReasoningGate gate;
  private final ToolCallAccumulator calls = new ToolCallAccumulator();
  private long charCount;
  private TokenUsage usage = TokenUsage.NONE;
  private @Nullable FinishReason finishReason;
  private boolean complete;

  ReplyAccumulator(ReasoningGate gate) {
    this.listener = gate.getListener();
    this.gate = gate;
  }

  void appendText(String delta) throws InterruptedException {
    if (delta.isEmpty()) {
      return;
    }
    charCount += delta.length();
    gate.appendText(delta);
  }

  /**
   * Appends a fragment of a tool call. Fields that the fragment omits are empty strings.
   *
   * @return the index of the call in the reply, or -1 if the fragment belongs to none
   */
  int appendToolCallFragment(int index, String id, String name, String arguments) {
    int previousCallCount = calls.getCallCount();
    int callIndex = calls.addFragment(index, id, name, arguments);
    countStoredChars(
        id.length()
            + name.length()
            + arguments.length()
            + (callIndex == previousCallCount ? ITEM_OVERHEAD_CHARS : 0));
    listener.onProgress();
    return callIndex;
  }

  /** Like {@link #reportProgress}, for reasoning that the server separates from the content. */
  void reportReasoning(int storedChars) {
    gate.reportSeparateReasoning();
    reportProgress(storedChars);
  }

  /** Reports output that is not shown, of which the codec stores {@code storedChars} characters. */
  void reportProgress(int storedChars) {
    countStoredChars(storedChars);
    listener.onProgress();
  }

  void countStoredChars(int storedChars) {
    charCount += storedChars;
  }

  void recordServedModel(JsonNode event) {
    gate.recordServedModel(event);
  }

  void reportPing() {
    listener.onPing();
  }

  /** Records cumulative token counts. A server may omit counts that it has already sent. */
  void recordUsage(TokenUsage reportedUsage) {
    usage = usage.max(reportedUsage);
    listener.onUsage(usage);
  }

  void recordFinishReason(FinishReason finishReason) {
    this.finishReason = finishReason;
  }

  /** Marks the content as complete. Token counts may still follow. */
  void markComplete() {
    complete = true;
  }

  void checkSize() throws ReplyTooLargeException {
    if (charCount > MAX_REPLY_CHARS) {
      complete = false;
      throw new ReplyTooLargeException("the reply", MAX_REPLY_CHARS, "characters");
    }
  }

  boolean hasText() {
    return gate.hasVisibleText();
  }

  boolean hasToolCalls() {
    return calls.getCallCount() > 0;
  }

  boolean hasCompleteToolArguments() {
    return calls.toToolCalls().stream()
        .allMatch(call ->
            call.arguments().isBlank() || ModelJson.parseObject(call.arguments()).isPresent());
  }

  /**
   * Streams any withheld text and returns the reply, or empty unless it is complete and has a
   * finish reason.
   */
  Optional<LanguageModel.Reply> finishReply(Supplier<String> providerData)
      throws InterruptedException {
    FinishReason reason = finishReason;
    if (!complete || reason == null) {
      return Optional.empty();
    }
    return Optional.of(
        new LanguageModel.Reply(
            gate.finishText(reason == FinishReason.FINISHED, hasToolCalls()),
            calls.toToolCalls(),
            reason,
            usage,
            reason == FinishReason.FINISHED ? providerData.get() : ""));
  }
}
