package dev.laneway.embedded.provider;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.model.ModelJson;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Converts a tool's JSON Schema to the form that every provider accepts: an object schema whose
 * root has no reference or combinator. Other keywords are preserved.
 */
final class ToolSchemaNormalizer {
  private static final List<String> UNSUPPORTED_ROOT_KEYWORDS =
      List.of("$schema", "$ref", "allOf", "anyOf", "oneOf", "not", "enum", "definitions", "$defs");

  private final ObjectNode original;
  private final ObjectNode properties = ModelJson.MAPPER.createObjectNode();

  /** The required names of each visited subschema, which also ends reference cycles. */
  private final Map<String, Set<String>> requiredByReference = new HashMap<>();

  private ToolSchemaNormalizer(ObjectNode original) {
    this.original = original;
  }

  static JsonNode normalizeSchema(String schemaJson) {
    ObjectNode original =
        ModelJson.parseObject(schemaJson.replace("\"#/definitions/", "\"#/$defs/"))
            .orElseGet(ModelJson.MAPPER::createObjectNode);
    ObjectNode definitions = original.objectNode();
    for (String keyword : List.of("definitions", "$defs")) {
      original
          .path(keyword)
          .forEachEntry((name, definition) -> definitions.set(name, toObjectSchema(definition)));
    }
    original.set("$defs", definitions);
    var normalizer = new ToolSchemaNormalizer(original);
    Set<String> requiredNames = normalizer.mergeProperties(original);
    ObjectNode schema = original.remove(UNSUPPORTED_ROOT_KEYWORDS).put("type", "object");
    schema.set("properties", normalizer.properties);
    requiredNames.forEach(schema.putArray("required")::add);
    if (!definitions.isEmpty()) {
      schema.set("$defs", definitions);
    }
    addMissingItems(schema);
    return schema;
  }

  /**
   * Merges the properties of {@code schema} and its branches, and returns the names that every
   * alternative requires.
   */
  private Set<String> mergeProperties(JsonNode schema) {
    schema.path("properties").forEachEntry(this::addProperty);
    Set<String> requiredNames = new LinkedHashSet<>();
    schema.path("required").forEach(name -> requiredNames.add(name.asText()));
    String reference = schema.path("$ref").asText();
    if (reference.startsWith("#/")) {
      if (requiredByReference.putIfAbsent(reference, Set.of()) == null) {
        requiredByReference.put(reference, mergeProperties(original.at(reference.substring(1))));
      }
      requiredNames.addAll(requireNonNull(requiredByReference.get(reference)));
    }
    schema.path("allOf").forEach(branch -> requiredNames.addAll(mergeProperties(branch)));
    for (String keyword : List.of("anyOf", "oneOf")) {
      List<Set<String>> alternatives =
          schema.path(keyword).valueStream().map(this::mergeProperties).toList();
      if (!alternatives.isEmpty()) {
        alternatives.forEach(alternatives.getFirst()::retainAll);
        requiredNames.addAll(alternatives.getFirst());
      }
    }
    return requiredNames;
  }

  /** A property that branches define differently accepts any of the definitions. */
  private void addProperty(String name, JsonNode definition) {
    JsonNode schema = toObjectSchema(definition);
    JsonNode previous = properties.get(name);
    if (previous == null) {
      properties.set(name, schema);
    } else if (!previous.equals(schema)) {
      ArrayNode alternatives = properties.putObject(name).putArray("anyOf");
      if (previous.size() == 1
          && previous.path("anyOf") instanceof ArrayNode previousAlternatives) {
        alternatives.addAll(previousAlternatives);
      } else {
        alternatives.add(previous);
      }
      alternatives.add(schema);
    }
  }

  /** Replaces a boolean schema with {@code {}}, since some providers accept only objects. */
  private static JsonNode toObjectSchema(JsonNode schema) {
    return schema.isObject() ? schema : ModelJson.MAPPER.createObjectNode();
  }

  /** OpenAI and Gemini reject an array schema without {@code items}. */
  private static void addMissingItems(JsonNode node) {
    if (node instanceof ObjectNode schema
        && schema.path("type").asText().equals("array")
        && !schema.has("items")) {
      schema.putObject("items");
    }
    node.forEach(ToolSchemaNormalizer::addMissingItems);
  }
}
