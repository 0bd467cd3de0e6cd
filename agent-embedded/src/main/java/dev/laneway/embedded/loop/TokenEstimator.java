package dev.laneway.embedded.loop;

import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.ToolCall;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/**
 * Estimates token counts without a tokenizer, at three UTF-8 bytes per token. This is accurate for
 * code and Asian scripts, and overestimates English.
 */
final class TokenEstimator {
  static final int BYTES_PER_TOKEN = 3;

  private static final int TOKENS_PER_IMAGE = 1600;

  /** About five pages, each as text and as an image. */
  private static final int TOKENS_PER_PDF = 12_000;

  private static final int MESSAGE_OVERHEAD_TOKENS = 4;

  private TokenEstimator() {}

  static long estimateTokens(String text) {
    return Math.ceilDiv(text.getBytes(StandardCharsets.UTF_8).length, BYTES_PER_TOKEN);
  }

  static long estimateTokens(ModelMessage message) {
    long tokenCount = MESSAGE_OVERHEAD_TOKENS + estimateTokens(message.text());
    for (FileData file : message.images()) {
      tokenCount += file.isPdf() ? TOKENS_PER_PDF : TOKENS_PER_IMAGE;
    }
    if (message instanceof ModelMessage.Assistant assistant) {
      // Provider data is encoded reasoning and a copy of the text, so it has fewer tokens per byte.
      tokenCount += assistant.providerData().length() / (2 * BYTES_PER_TOKEN);
      for (ToolCall call : assistant.calls()) {
        tokenCount += estimateTokens(call.name()) + estimateTokens(call.arguments());
      }
    }
    return tokenCount;
  }

  static long estimateTokens(List<ModelMessage> messages) {
    long tokenCount = 0;
    for (ModelMessage message : messages) {
      tokenCount += estimateTokens(message);
    }
    return tokenCount;
  }

  static long estimateTokens(LanguageModel.Request request) {
    long tokenCount = estimateTokens(request.system()) + estimateTokens(request.messages());
    for (Tool.Spec tool : request.tools()) {
      tokenCount += estimateTokens(tool.description()) + estimateTokens(tool.parameters());
    }
    return tokenCount;
  }

  /**
   * Truncates the longest texts until the messages fit {@code tokenLimit}, or the length limit
   * falls to 100 characters.
   */
  static List<ModelMessage> truncateToLimit(List<ModelMessage> messages, long tokenLimit) {
    List<ModelMessage> truncated = messages;
    for (long maxChars = tokenLimit * BYTES_PER_TOKEN;
        maxChars > 100 && estimateTokens(truncated) > tokenLimit;
        maxChars = maxChars * 3 / 4) {
      int maxLength = (int) Math.min(maxChars, Integer.MAX_VALUE);
      truncated = messages.stream().map(message -> truncateMessage(message, maxLength)).toList();
    }
    return truncated;
  }

  /**
   * Omits the oldest turns until the rest fit {@code tokenLimit}. Messages from {@code
   * firstRequiredIndex} are always retained.
   */
  static List<ModelMessage> omitOldestMessages(
      List<ModelMessage> messages, int firstRequiredIndex, long tokenLimit) {
    long tokenCount = estimateTokens(messages);
    if (tokenCount <= tokenLimit || firstRequiredIndex <= 0) {
      return messages;
    }
    var placeholder =
        new ModelMessage.User(
            "[Earlier messages are omitted, because they exceed the context window.]");
    tokenCount += estimateTokens(placeholder);
    int startIndex = 0;
    while (startIndex < firstRequiredIndex
        && (tokenCount > tokenLimit || !(messages.get(startIndex) instanceof ModelMessage.User))) {
      tokenCount -= estimateTokens(messages.get(startIndex++));
    }
    return Stream.concat(Stream.<ModelMessage>of(placeholder), messages.stream().skip(startIndex))
        .toList();
  }

  private static ModelMessage truncateMessage(ModelMessage message, int maxChars) {
    String text = ModelTexts.truncateMiddle(message.text(), maxChars);
    return switch (message) {
      case ModelMessage.User user -> new ModelMessage.User(text, user.images());
      case ModelMessage.ToolResult result ->
          new ModelMessage.ToolResult(
              result.callId(), result.tool(), text, result.error(), result.images());
      case ModelMessage.Assistant assistant
          when estimateTokens(assistant) * BYTES_PER_TOKEN <= maxChars ->
          assistant;
      case ModelMessage.Assistant assistant ->
          new ModelMessage.Assistant(
              text,
              assistant.calls().stream()
                  .map(call ->
                      call.arguments().length() <= maxChars
                          ? call
                          : new ToolCall(call.id(), call.name(), "{}"))
                  .toList());
    };
  }
}
