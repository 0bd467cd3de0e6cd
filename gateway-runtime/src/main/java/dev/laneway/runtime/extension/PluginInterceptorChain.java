package dev.laneway.runtime.extension;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.plugin.spi.InterceptedText.Kind;
import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.runtime.plugin.PluginInvoker;
import dev.laneway.support.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Applies the interceptors in load order. Any failure of one rejects the text. */
record PluginInterceptorChain(List<Stage> stages) implements InterceptorChain {
  /**
   * A result may have this many characters, or else {@link #MAX_GROWTH_FACTOR} times those of its
   * input.
   */
  private static final int MIN_RESULT_LIMIT = 100_000;

  private static final int MAX_GROWTH_FACTOR = 4;

  /** An interceptor, and the values that it returned at start-up. */
  record Stage(
      ActivePlugin plugin, MessageInterceptor interceptor, Set<Kind> kinds, int previewHoldback) {
    static Stage of(ActivePlugin plugin, MessageInterceptor interceptor) {
      int holdback = interceptor.getPreviewHoldback();
      if (holdback < 0) {
        throw new IllegalArgumentException(
            "getPreviewHoldback must not be negative, but is " + holdback);
      }
      return new Stage(
          plugin,
          interceptor,
          Stream.of(Kind.values())
              .filter(interceptor::interceptsKind)
              .collect(Collectors.toUnmodifiableSet()),
          holdback);
    }
  }

  /**
   * Previews count as intercepted only if every interceptor of answers also sees them. Otherwise
   * the pipeline shows none.
   */
  @Override
  public boolean interceptsKind(Kind kind) {
    return stages.stream().anyMatch(stage -> stage.kinds.contains(kind))
        && (kind != Kind.PREVIEW
            || stages.stream()
                .allMatch(stage ->
                    stage.kinds.contains(Kind.PREVIEW) || !stage.kinds.contains(Kind.ANSWER)));
  }

  @Override
  public int getPreviewHoldback() {
    return stages.stream()
        .filter(stage -> stage.kinds.contains(Kind.PREVIEW))
        .mapToInt(Stage::previewHoldback)
        .max()
        .orElse(0);
  }

  @Override
  public String interceptText(InterceptedText text)
      throws RejectedTextException, InterruptedException {
    if (text.kind() != Kind.TOOL_ARGUMENT) {
      return applyStages(text);
    }
    JsonNode arguments = Json.parseOrMissing(text.text().getBytes(StandardCharsets.UTF_8));
    if (!arguments.isObject()) {
      return applyStages(text);
    }
    JsonNode accepted = interceptValues(arguments, text);
    return accepted.equals(arguments) ? text.text() : accepted.toString();
  }

  /** Intercepts each string and number alone, so that a rewrite cannot corrupt the JSON. */
  private JsonNode interceptValues(JsonNode node, InterceptedText template)
      throws RejectedTextException, InterruptedException {
    if (node.isObject()) {
      ObjectNode object = Json.MAPPER.createObjectNode();
      for (Map.Entry<String, JsonNode> property : node.properties()) {
        object.set(property.getKey(), interceptValues(property.getValue(), template));
      }
      return object;
    }
    if (node.isArray()) {
      ArrayNode array = Json.MAPPER.createArrayNode();
      for (JsonNode element : node) {
        array.add(interceptValues(element, template));
      }
      return array;
    }
    if (!node.isTextual() && !node.isNumber()) {
      return node;
    }
    String accepted = applyStages(template.withText(node.asText()));
    return accepted.equals(node.asText()) ? node : TextNode.valueOf(accepted);
  }

  private String applyStages(InterceptedText text)
      throws RejectedTextException, InterruptedException {
    InterceptedText current = text;
    for (Stage stage : stages) {
      if (stage.kinds.contains(text.kind()) && !current.text().isBlank()) {
        current = current.withText(applyStage(stage, current));
      }
    }
    return current.text();
  }

  private static String applyStage(Stage stage, InterceptedText text)
      throws RejectedTextException, InterruptedException {
    ActivePlugin plugin = stage.plugin;
    MessageInterceptor.Decision decision;
    try {
      decision =
          plugin.invokeWithTimeout("an interceptor", () -> stage.interceptor.interceptText(text));
    } catch (PluginInvoker.PluginCallException e) {
      throw new RejectedTextException(e.getReason(), plugin.invoker().formatRemediation(e));
    }
    long maxChars = Math.max(MIN_RESULT_LIMIT, (long) MAX_GROWTH_FACTOR * text.text().length());
    return switch (decision) {
      case MessageInterceptor.Accept(String accepted) when accepted.length() <= maxChars ->
          accepted;
      case MessageInterceptor.Accept _ ->
          throw new RejectedTextException(
              "an interceptor of the plugin %s returned more than %d characters"
                  .formatted(plugin.getId(), maxChars),
              "Report this to the plugin's author.");
      case MessageInterceptor.Reject(String reason) ->
          throw new RejectedTextException(
              reason, "An interceptor of the plugin " + plugin.getId() + " rejected it.");
    };
  }
}
