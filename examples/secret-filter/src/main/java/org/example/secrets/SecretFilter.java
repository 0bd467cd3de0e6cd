package org.example.secrets;

import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.plugin.spi.Plugin;
import dev.laneway.support.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Redacts secrets, and counts the redacted texts of each sender since the gateway started. */
final class SecretFilter implements Plugin {
  private static final String COUNT_PARAMETERS =
      """
      {"type": "object", "properties": {"reset": {"type": "boolean"}}}
      """;

  private final Pattern pattern;
  private final String replacement;
  private final ConcurrentMap<String, Integer> countsBySender = new ConcurrentHashMap<>();

  SecretFilter(Pattern pattern, String replacement) {
    this.pattern = pattern;
    this.replacement = replacement;
  }

  @Override
  public List<MessageInterceptor> getInterceptors() {
    return List.of(this::redactText);
  }

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of(
            "redactions",
            "",
            "Show how many of your texts were redacted",
            invocation -> formatCount(invocation.sender().id())));
  }

  @Override
  public List<ToolFactory<?>> getTools() {
    return List.of(
        ToolFactory.of(
            Tool.of(
                "count_redactions",
                "Returns how many of the user's texts were redacted, and optionally resets the"
                    + " count.",
                COUNT_PARAMETERS,
                this::countRedactions)));
  }

  private MessageInterceptor.Decision redactText(InterceptedText text) {
    String redacted =
        pattern.matcher(text.text()).replaceAll(Matcher.quoteReplacement(replacement));
    if (text.kind().isInbound() && !redacted.equals(text.text())) {
      countsBySender.merge(text.origin().senderId(), 1, Integer::sum);
    }
    return new MessageInterceptor.Accept(redacted);
  }

  private Tool.Output countRedactions(String arguments, AgentRun run) {
    String senderId = run.getRequester().id();
    String result = formatCount(senderId);
    if (Json.parseOrMissing(arguments.getBytes(StandardCharsets.UTF_8)).path("reset").asBoolean()) {
      countsBySender.remove(senderId);
    }
    return Tool.Output.of(result);
  }

  private String formatCount(String senderId) {
    return "Redacted texts: " + countsBySender.getOrDefault(senderId, 0);
  }
}
