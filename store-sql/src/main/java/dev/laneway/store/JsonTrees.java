package dev.laneway.store;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.store.api.StoreException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds and reads JSON trees. A missing or mistyped field throws {@link IllegalArgumentException}.
 */
final class JsonTrees {
  private static final JsonMapper MAPPER =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());
  private static final ObjectWriter ASCII_WRITER =
      MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  private JsonTrees() {}

  static ObjectNode createObject() {
    return MAPPER.createObjectNode();
  }

  /** Creates the object for one variant of a sealed type. */
  static ObjectNode createVariant(String type) {
    return createObject().put("type", type);
  }

  static <T> List<ObjectNode> encodeAll(List<T> items, Function<T, ObjectNode> encoder) {
    return items.stream().map(encoder).toList();
  }

  /** Writes ASCII-only JSON, which can be split at any character. */
  static String writeAscii(Object value) {
    return write(ASCII_WRITER, value);
  }

  static String writeUnicode(Object value) {
    return write(MAPPER.writer(), value);
  }

  private static String write(ObjectWriter writer, Object value) {
    try {
      return writer.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static JsonNode parse(String json) {
    try {
      return MAPPER.readTree(json);
    } catch (JsonProcessingException _) {
      // The parser's message quotes the input, which can contain user text.
      throw new IllegalArgumentException("the text is not valid JSON");
    }
  }

  /** Parses and decodes another node's message, or throws {@link StoreException}. */
  static <T> T decodeClusterMessage(String json, Function<JsonNode, T> decoder) {
    try {
      return decoder.apply(parse(json));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new StoreException(
          "Cannot decode a message from another node: "
              + e.getMessage()
              + ". Run the same version on all nodes",
          e);
    }
  }

  static String getString(JsonNode object, String field) {
    return getField(object, field, JsonNodeType.STRING).textValue();
  }

  static @Nullable String getNullableString(JsonNode object, String field) {
    return object.hasNonNull(field) ? getString(object, field) : null;
  }

  static long getLong(JsonNode object, String field) {
    return getField(object, field, JsonNodeType.NUMBER).longValue();
  }

  static boolean getBoolean(JsonNode object, String field) {
    return getField(object, field, JsonNodeType.BOOLEAN).booleanValue();
  }

  static <T> List<T> getList(JsonNode object, String field, Function<JsonNode, T> decoder) {
    return getField(object, field, JsonNodeType.ARRAY).valueStream().map(decoder).toList();
  }

  static IllegalArgumentException createUnknownTypeException(JsonNode variant) {
    return new IllegalArgumentException("unknown type " + variant.path("type"));
  }

  private static JsonNode getField(JsonNode object, String field, JsonNodeType type) {
    JsonNode value = object.path(field);
    if (value.getNodeType() != type) {
      throw new IllegalArgumentException(
          "field " + field + " is " + value.getNodeType() + ", not " + type);
    }
    return value;
  }
}
