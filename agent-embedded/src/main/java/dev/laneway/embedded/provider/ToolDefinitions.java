package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.agent.Tool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prepares one model's tool definitions, and omits the tools that would make its provider reject
 * every request. Thread-safe.
 */
final class ToolDefinitions {
  private static final Logger log = LoggerFactory.getLogger(ToolDefinitions.class);
  private static final int MAX_OPENAI_TOOLS = 128;
  private static final Pattern ANTHROPIC_PROPERTY_NAME = Pattern.compile("[a-zA-Z0-9_.-]{1,64}");

  private final ModelEndpoint endpoint;

  /** Weakly keyed by the tool's spec. The value is empty for an unusable tool. */
  private final Map<Tool.Spec, Optional<JsonNode>> schemas =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final AtomicBoolean limitLogged = new AtomicBoolean();

  /** A tool with its normalized schema, which callers must not modify. */
  record Definition(Tool.Spec spec, JsonNode schema) {
    /** Writes the name, the description and the schema to {@code target}. */
    ObjectNode writeTo(ObjectNode target, String schemaField) {
      return target
          .put("name", spec.name())
          .put("description", spec.description())
          .set(schemaField, schema);
    }
  }

  ToolDefinitions(ModelEndpoint endpoint) {
    this.endpoint = endpoint;
  }

  List<Definition> listDefinitions(List<Tool.Spec> tools, ServerConstraints constraints) {
    if (constraints.requires(Workaround.OMIT_TOOLS)) {
      return List.of();
    }
    List<Definition> definitions = new ArrayList<>();
    for (Tool.Spec tool : tools) {
      if (!constraints.rejectedTools().contains(tool)) {
        schemas
            .computeIfAbsent(tool, this::prepareSchema)
            .ifPresent(schema -> definitions.add(new Definition(tool, schema)));
      }
    }
    if (definitions.size() <= MAX_OPENAI_TOOLS || endpoint.followsAnthropicRules()) {
      return List.copyOf(definitions);
    }
    if (!limitLogged.getAndSet(true)) {
      log.warn(
          "Model {} is offered only the first {} of {} tools; deny some in tools.deny",
          endpoint.getReference(),
          MAX_OPENAI_TOOLS,
          definitions.size());
    }
    return List.copyOf(definitions.subList(0, MAX_OPENAI_TOOLS));
  }

  private Optional<JsonNode> prepareSchema(Tool.Spec tool) {
    JsonNode schema = ToolSchemaNormalizer.normalizeSchema(tool.parameters());
    if (endpoint.followsAnthropicRules()) {
      for (Map.Entry<String, JsonNode> property : schema.path("properties").properties()) {
        if (!ANTHROPIC_PROPERTY_NAME.matcher(property.getKey()).matches()) {
          log.warn(
              "Omitting tool {} for model {}: the parameter name \"{}\" does not match {}",
              tool.name(),
              endpoint.getReference(),
              property.getKey(),
              ANTHROPIC_PROPERTY_NAME);
          return Optional.empty();
        }
      }
    }
    return Optional.of(schema);
  }
}
