package dev.laneway.embedded.model;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;

/** Parses JSON produced by a model or its provider. */
public final class ModelJson {
  /**
   * Uses a shared buffer pool, since the default thread-local pool would allocate for each run's
   * thread.
   */
  public static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .recyclerPool(JsonRecyclerPools.sharedConcurrentDequePool())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private ModelJson() {}

  /** Returns {@code text} parsed as a JSON object, or empty if it is anything else. */
  public static Optional<ObjectNode> parseObject(String text) {
    return parseValue(text) instanceof ObjectNode object ? Optional.of(object) : Optional.empty();
  }

  /** Returns {@code text} parsed as JSON, or a missing node if it is invalid. */
  public static JsonNode parseValue(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }
}
