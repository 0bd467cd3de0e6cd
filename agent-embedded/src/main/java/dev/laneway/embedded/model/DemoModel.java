package dev.laneway.embedded.model;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.server.Reply;
import dev.laneway.plugin.session.ToolCall;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The scripted model used when none is configured. It calls a no-op tool and then echoes its input,
 * slowly enough for a user to try steering, queueing and stopping.
 */
public final class DemoModel implements LanguageModel {
  public static final String NAME = "demo";

  private static final Duration WORD_DELAY = Duration.ofMillis(70);
  private static final Duration TOOL_DURATION = Duration.ofSeconds(4);
  private static final Tool.Spec PRETEND_TOOL =
      new Tool.Spec("pretend_tool", "Waits a few seconds.", "{\"type\":\"object\"}", false);

  private static final Pattern MESSAGE_HEADER = Pattern.compile("(?m)^\\[From [^\\]\\n]*]\\n");

  private final Time time;

  public DemoModel(Time time) {
    this.time = time;
  }

  @Override
  public Profile getProfile() {
    return new Profile(NAME, 32_000, false);
  }

  @Override
  public List<Tool> getBuiltInTools() {
    return List.of(
        new Tool() {
          @Override
          public Spec getSpec() {
            return PRETEND_TOOL;
          }

          @Override
          public Output call(String arguments, AgentRun run) throws InterruptedException {
            time.sleep(TOOL_DURATION);
            return Output.of("Waited, and did nothing else.");
          }
        });
  }

  @Override
  public Reply generateReply(Request request, Listener listener) throws InterruptedException {
    List<ModelMessage> turnMessages = getMessagesSinceLastAnswer(request.messages());
    if (!request.tools().contains(PRETEND_TOOL)) {
      return new Reply(
          "The demo model cannot summarise. It was given: "
              + ModelTexts.truncateMiddle(turnMessages.getLast().text(), 500),
          List.of(),
          FinishReason.FINISHED,
          TokenUsage.NONE);
    }
    if (turnMessages.stream().noneMatch(ModelMessage.ToolResult.class::isInstance)) {
      return streamReply(
          "I am the demo model, not an LLM. I will run a pretend tool for a few seconds: send"
              + " another message now to see what it does to this run.",
          List.of(new ToolCall("", PRETEND_TOOL.name(), "{}")),
          listener);
    }
    var answer = new StringBuilder("**Demo model (no LLM).** This run saw:\n\n");
    String steerSuffix = "";
    for (ModelMessage message : turnMessages) {
      if (message instanceof ModelMessage.User) {
        answer
            .append("- “")
            .append(
                ModelTexts.truncateMiddle(
                        MESSAGE_HEADER.matcher(message.text()).replaceAll(""), 200)
                    .replaceAll("\\s+", " "))
            .append('”')
            .append(steerSuffix)
            .append('\n');
      } else {
        steerSuffix = ", steered in while the tool ran";
      }
    }
    answer.append(
        "\n"
            + "Try `/queue followup`, `/queue collect` or `/queue interrupt` and write while I"
            + " work, or `/stop` me. For real answers, start the gateway with `--model"
            + " provider/name`.");
    return streamReply(answer.toString(), List.of(), listener);
  }

  private static List<ModelMessage> getMessagesSinceLastAnswer(List<ModelMessage> messages) {
    int start = messages.size();
    while (start > 0 && !isEndOfRun(messages, start - 1)) {
      start--;
    }
    return messages.subList(start, messages.size());
  }

  /**
   * The tool fails only when its run is interrupted. A user message after the error starts a new
   * run; without one, the same run has resumed after a crash.
   */
  private static boolean isEndOfRun(List<ModelMessage> messages, int index) {
    return switch (messages.get(index)) {
      case ModelMessage.Assistant assistant -> assistant.calls().isEmpty();
      case ModelMessage.ToolResult result ->
          result.error()
              && index + 1 < messages.size()
              && messages.get(index + 1) instanceof ModelMessage.User;
      default -> false;
    };
  }

  private Reply streamReply(String text, List<ToolCall> calls, Listener listener)
      throws InterruptedException {
    for (String word : text.split("(?<= )", -1)) {
      time.sleep(WORD_DELAY);
      listener.onText(word);
    }
    return new Reply(text, calls, FinishReason.FINISHED, TokenUsage.NONE);
  }
}
