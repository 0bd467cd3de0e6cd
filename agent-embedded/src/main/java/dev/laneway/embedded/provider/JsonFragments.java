package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Assembles a JSON object whose text fields are streamed as fragments, in linear time. */
final class JsonFragments {
  private final ObjectNode object;
  private final Map<String, StringBuilder> textFields = new LinkedHashMap<>();

  JsonFragments(ObjectNode initialFields) {
    this.object = initialFields;
  }

  /** Returns the number of characters added. */
  int appendText(String field, String fragment) {
    textFields
        .computeIfAbsent(field, _ -> new StringBuilder(object.path(field).asText("")))
        .append(fragment);
    return fragment.length();
  }

  /** Returns the number of characters added. */
  int addIfAbsent(String field, JsonNode value) {
    return object.putIfAbsent(field, value) == null
        ? field.length() + value.toString().length()
        : 0;
  }

  boolean hasSameFields(JsonNode other, String... fields) {
    return Stream.of(fields).allMatch(field -> object.path(field).equals(other.path(field)));
  }

  ObjectNode toObject() {
    textFields.forEach((field, text) -> object.put(field, text.toString()));
    return object;
  }
}
