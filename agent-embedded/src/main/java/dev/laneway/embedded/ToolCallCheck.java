package dev.laneway.embedded;

import dev.laneway.embedded.loop.MessageSequenceNormalizer;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.Tool;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that a model calls a tool and accepts its result, in two requests. */
final class ToolCallCheck implements LanguageModel.Listener {
  private static final Tool.Spec TOOL =
      new Tool.Spec("get_status", "Returns the gateway's status.", "{}", false);
  private static final ModelMessage PROMPT =
      new ModelMessage.User("Call get_status once, then state its result in one word.");

  private ToolCallCheck() {}

  static Finding checkModel(LanguageModel model, @Nullable ReasoningEffort effort) {
    String name = model.getProfile().name();
    var request = new LanguageModel.Request("", List.of(PROMPT), List.of(TOOL), "", effort);
    try {
      LanguageModel.Reply reply = model.generateReply(request, new ToolCallCheck());
      if (reply.calls().isEmpty()) {
        return Finding.warning(
            name + ": the model answered without calling the test tool",
            "Use a model and a chat template that support tools.");
      }
      List<ModelMessage> messages =
          new ArrayList<>(
              List.of(
                  PROMPT,
                  new ModelMessage.Assistant(reply.text(), reply.calls(), reply.providerData())));
      reply
          .calls()
          .forEach(call ->
              messages.add(new ModelMessage.ToolResult(call.id(), call.name(), "healthy", false)));
      model.generateReply(
          request.withMessages(MessageSequenceNormalizer.normalizeMessages(messages)),
          new ToolCallCheck());
      return Finding.ok(name + ": a tool round trip succeeded");
    } catch (ModelException e) {
      return Finding.error(name + ": " + e.getMessage(), e.getDetail());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Finding.error(name + ": the tool check was interrupted", "Run it again.");
    }
  }

  @Override
  public void onText(String delta) {}

  @Override
  public void onProgress() {}
}
