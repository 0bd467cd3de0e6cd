package dev.laneway.server;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.MethodException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decodes requests and encodes outbound frames. Times are written as milliseconds and enums in
 * lower case.
 */
final class RpcCodec {
  /** A request whose parameters are not yet bound. */
  record Request(String id, String method, JsonNode params) {}

  private record ComponentInfo(Method accessor, boolean required) {}

  private final Map<Class<?>, List<ComponentInfo>> componentsByType = new ConcurrentHashMap<>();
  private final ObjectMapper mapper =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(ServerLimits.MAX_JSON_DEPTH)
                          .maxTokenCount(ServerLimits.MAX_JSON_TOKENS)
                          .build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .withConfigOverride(
              List.class,
              list -> list.setSetterInfo(JsonSetter.Value.construct(Nulls.AS_EMPTY, Nulls.FAIL)))
          .withConfigOverride(
              Set.class,
              set -> set.setSetterInfo(JsonSetter.Value.construct(Nulls.AS_EMPTY, Nulls.FAIL)))
          .addModule(
              new SimpleModule()
                  .addSerializer(Instant.class, createSerializer(Instant::toEpochMilli))
                  .addSerializer(Duration.class, createSerializer(Duration::toMillis))
                  .addSerializer(Secret.class, createSerializer(Secret::toString))
                  .addSerializer(Optional.class, createSerializer(RpcCodec::unwrapOptional)))
          .build();

  byte[] encodeFrame(Object value) {
    try {
      return mapper.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("cannot serialize " + value.getClass().getName(), e);
    }
  }

  /**
   * Decodes a request frame.
   *
   * @throws MethodException if {@code frame} is malformed
   */
  Request decodeRequest(InputStream frame) {
    JsonNode tree;
    try {
      tree = mapper.readTree(frame);
    } catch (StreamConstraintsException e) {
      throw createInvalidRequestError(
          "the frame exceeds the JSON limits: nesting depth %d, token count %d"
              .formatted(ServerLimits.MAX_JSON_DEPTH, ServerLimits.MAX_JSON_TOKENS));
    } catch (IOException e) {
      // The parser's message quotes the input, which may contain a credential.
      throw createInvalidRequestError(
          "the frame is not valid JSON"
              + (e instanceof JacksonException exception && exception.getLocation() != null
                  ? " at column " + exception.getLocation().getColumnNr()
                  : ""));
    }
    if (!tree.path("type").asText().equals("req")
        || !tree.path("id").isTextual()
        || !tree.path("method").isTextual()) {
      throw createInvalidRequestError(
          "a frame needs type \"req\", and strings as its id and method");
    }
    return new Request(
        tree.path("id").asText(),
        tree.path("method").asText(),
        tree.hasNonNull("params") ? tree.path("params") : mapper.createObjectNode());
  }

  /**
   * Binds {@code params} to the record {@code type}.
   *
   * @throws MethodException with the path of the invalid parameter
   */
  <P> P bindParams(JsonNode params, Class<P> type) {
    try {
      P bound = mapper.treeToValue(params, type);
      validateRequiredComponents(bound, "params");
      return bound;
    } catch (JsonProcessingException e) {
      if (e.getCause() instanceof MethodException cause) {
        throw cause;
      }
      if (e.getCause() instanceof IllegalArgumentException cause) {
        throw createInvalidRequestError(String.valueOf(cause.getMessage()));
      }
      String path =
          e instanceof JsonMappingException exception
              ? exception.getPath().stream()
                  .map(JsonMappingException.Reference::getFieldName)
                  .filter(Objects::nonNull)
                  .map(name -> "." + name)
                  .collect(joining())
              : "";
      throw createInvalidRequestError(
          "params" + path + " has a value of the wrong type or out of range");
    }
  }

  private void validateRequiredComponents(Object value, String path) {
    if (value instanceof Collection<?> items) {
      items.forEach(item -> validateRequiredComponents(item, path));
    } else if (value instanceof Record) {
      for (ComponentInfo component :
          componentsByType.computeIfAbsent(value.getClass(), RpcCodec::inspectComponents)) {
        Object componentValue;
        try {
          componentValue = component.accessor().invoke(value);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
        if (componentValue == null && component.required()) {
          throw createInvalidRequestError(
              path + "." + component.accessor().getName() + " is required");
        }
        if (componentValue instanceof Record || componentValue instanceof Collection) {
          validateRequiredComponents(componentValue, path + "." + component.accessor().getName());
        }
      }
    }
  }

  private static List<ComponentInfo> inspectComponents(Class<?> type) {
    var componentInfos = new ArrayList<ComponentInfo>();
    for (var component : type.getRecordComponents()) {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      componentInfos.add(
          new ComponentInfo(
              accessor, !component.getAnnotatedType().isAnnotationPresent(Nullable.class)));
    }
    return componentInfos;
  }

  private static <T> JsonSerializer<T> createSerializer(Function<T, @Nullable Object> converter) {
    return new JsonSerializer<>() {
      @Override
      public void serialize(T value, JsonGenerator generator, SerializerProvider provider)
          throws IOException {
        provider.defaultSerializeValue(converter.apply(value), generator);
      }
    };
  }

  private static @Nullable Object unwrapOptional(Optional<?> value) {
    return value.orElse(null);
  }

  private static MethodException createInvalidRequestError(String message) {
    return new MethodException(MethodException.Code.INVALID_REQUEST, message);
  }
}
