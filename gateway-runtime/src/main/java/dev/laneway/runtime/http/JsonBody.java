package dev.laneway.runtime.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.laneway.plugin.server.WebRequest;
import java.io.IOException;

/** A request's JSON object. A field of the wrong type rejects the request. */
record JsonBody(JsonNode root) {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_TOKENS = 200_000;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .recyclerPool(JsonRecyclerPools.sharedBoundedPool())
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxTokenCount(MAX_TOKENS)
                          .build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  static JsonBody parse(WebRequest request) throws RequestException {
    JsonNode root;
    try {
      root = MAPPER.readTree(request.body());
    } catch (StreamConstraintsException e) {
      throw new RequestException(
          400,
          "the body exceeds the JSON limits: nesting depth %d, token count %d"
              .formatted(MAX_DEPTH, MAX_TOKENS),
          e);
    } catch (IOException e) {
      throw new RequestException(400, "the body is not valid JSON", e);
    }
    if (!root.isObject()) {
      throw new RequestException(400, "the body must be a JSON object");
    }
    return new JsonBody(root);
  }

  /** Returns a string field, or an integer's digits; empty if the field is absent or null. */
  String getText(String name) throws RequestException {
    if (!root.hasNonNull(name)) {
      return "";
    }
    JsonNode value = root.path(name);
    if (!value.isTextual() && !value.isIntegralNumber()) {
      throw new RequestException(400, name + " must be a string");
    }
    return value.asText();
  }

  boolean getBoolean(String name, boolean defaultValue) throws RequestException {
    if (root.hasNonNull(name) && !root.path(name).isBoolean()) {
      throw new RequestException(400, name + " must be true or false");
    }
    return root.hasNonNull(name) ? root.path(name).booleanValue() : defaultValue;
  }
}
