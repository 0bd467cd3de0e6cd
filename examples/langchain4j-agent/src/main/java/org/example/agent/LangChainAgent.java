package org.example.agent;

import dev.laneway.bot.Agent;
import dev.laneway.bot.Turn;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Entry;
import dev.laneway.support.Json;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * A model-and-tools loop. Laneway's history is its only memory. A message that arrives during the
 * run joins it at the next model call.
 */
public record LangChainAgent(StreamingChatModel model) implements Agent {
  private static final int MAX_MODEL_CALLS = 25;

  @Override
  public void handleTurn(Turn run) throws ExecutionException, InterruptedException {
    List<ToolSpecification> tools =
        run.tools().stream().map(LangChainAgent::toSpecification).toList();
    for (int callCount = 0; callCount < MAX_MODEL_CALLS; callCount++) {
      AiMessage response =
          callModel(
              run,
              ChatRequest.builder().messages(readMessages(run)).toolSpecifications(tools).build());
      for (ToolExecutionRequest call : response.toolExecutionRequests()) {
        run.callTool(call.name(), call.arguments());
      }
      // Steers enter the history, so the next call sees them, and one answer covers all messages.
      boolean isSteered = !run.takeSteers().isEmpty();
      if (!isSteered && !response.hasToolExecutionRequests()) {
        run.reply(Objects.requireNonNullElse(response.text(), ""));
        return;
      }
    }
    throw new IllegalStateException("no answer after " + MAX_MODEL_CALLS + " model calls");
  }

  /**
   * Streams one response into the chat's preview. A cancellation interrupts the wait, and closes
   * the stream at its next delta.
   */
  private AiMessage callModel(Turn run, ChatRequest request)
      throws ExecutionException, InterruptedException {
    var result = new CompletableFuture<AiMessage>();
    model.chat(
        request,
        new StreamingChatResponseHandler() {
          @Override
          public void onPartialResponse(PartialResponse delta, PartialResponseContext context) {
            try {
              run.stream(delta.text());
            } catch (InterruptedException _) {
              context.streamingHandle().cancel();
            }
          }

          @Override
          public void onCompleteResponse(ChatResponse response) {
            result.complete(response.aiMessage());
          }

          @Override
          public void onError(Throwable error) {
            result.completeExceptionally(error);
          }
        });
    return result.get();
  }

  private static List<ChatMessage> readMessages(Turn run) {
    List<ChatMessage> messages = new ArrayList<>();
    for (Entry entry : run.history()) {
      switch (entry) {
        case Entry.User user -> messages.add(UserMessage.from(user.prompt()));
        case Entry.Assistant assistant -> messages.add(toAiMessage(assistant));
        case Entry.ToolResult result ->
            messages.add(
                ToolExecutionResultMessage.from(result.callId(), result.tool(), result.text()));
        default -> {}
      }
    }
    return messages;
  }

  private static AiMessage toAiMessage(Entry.Assistant entry) {
    return AiMessage.from(
        entry.text(),
        entry.calls().stream()
            .map(call ->
                ToolExecutionRequest.builder()
                    .id(call.id())
                    .name(call.name())
                    .arguments(call.arguments())
                    .build())
            .toList());
  }

  private static ToolSpecification toSpecification(Tool.Spec spec) {
    return ToolSpecification.fromJson(
        Json.MAPPER
            .createObjectNode()
            .put("name", spec.name())
            .put("description", spec.description())
            .set(
                "parameters",
                Json.parseOrMissing(spec.parameters().getBytes(StandardCharsets.UTF_8)))
            .toString());
  }
}
