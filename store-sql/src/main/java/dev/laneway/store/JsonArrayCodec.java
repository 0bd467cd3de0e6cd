package dev.laneway.store;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.Conversations.Destination;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.MessageSource;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * Encodes a list as a JSON array of flat objects with explicit field names.
 *
 * @param toValues returns an item's strings and longs, in the order of {@code fields}
 * @param fromValues creates an item from the text of those values
 */
record JsonArrayCodec<T>(
    List<String> fields, Function<T, List<?>> toValues, Function<List<String>, T> fromValues) {
  static final JsonArrayCodec<StoredFile> FILES =
      new JsonArrayCodec<>(
          List.of("id", "name", "mediaType", "size"),
          file -> List.of(file.id(), file.name(), file.mediaType(), file.size()),
          values ->
              new StoredFile(
                  values.get(0), values.get(1), values.get(2), Long.parseLong(values.get(3))));
  static final JsonArrayCodec<Attachment.Remote> DOWNLOADS =
      new JsonArrayCodec<>(
          List.of("name", "mediaType", "size", "locator"),
          file -> List.of(file.name(), file.mediaType(), file.size(), file.locator()),
          values ->
              new Attachment.Remote(
                  values.get(0), values.get(1), Long.parseLong(values.get(2)), values.get(3)));
  static final JsonArrayCodec<ToolCall> TOOL_CALLS =
      new JsonArrayCodec<>(
          List.of("id", "name", "arguments"),
          call -> List.of(call.id(), call.name(), call.arguments()),
          values -> new ToolCall(values.get(0), values.get(1), values.get(2)));
  static final JsonArrayCodec<MessageSource.AccessAttribute> ACCESS_ATTRIBUTES =
      new JsonArrayCodec<>(
          List.of("kind", "id"),
          attribute ->
              List.of(StoredCodes.ACCESS_ATTRIBUTE_KIND.encode(attribute.kind()), attribute.id()),
          values ->
              new MessageSource.AccessAttribute(
                  StoredCodes.ACCESS_ATTRIBUTE_KIND.decode(values.get(0)), values.get(1)));
  static final JsonArrayCodec<Destination> DESTINATIONS =
      new JsonArrayCodec<>(
          List.of("channel", "account", "chat", "thread"),
          destination ->
              List.of(
                  destination.channel(),
                  destination.account(),
                  destination.chat(),
                  Objects.requireNonNullElse(destination.thread(), "")),
          values ->
              new Destination(
                  values.get(0),
                  values.get(1),
                  values.get(2),
                  values.get(3).isEmpty() ? null : values.get(3)));
  static final JsonArrayCodec<ButtonMenu.Option> MENU_OPTIONS =
      new JsonArrayCodec<>(
          List.of("label", "command", "style"),
          option ->
              List.of(
                  option.label(),
                  option.command(),
                  StoredCodes.BUTTON_STYLE.encode(option.style())),
          values ->
              new ButtonMenu.Option(
                  values.get(0), values.get(1), StoredCodes.BUTTON_STYLE.decode(values.get(2))));

  static final JsonArrayCodec<String> LANES =
      new JsonArrayCodec<>(List.of("name"), List::of, List::getFirst);
  static final JsonArrayCodec<String> FILE_IDS =
      new JsonArrayCodec<>(List.of("id"), List::of, List::getFirst);

  private static final String EMPTY_ARRAY = "[]";

  /** The string length is unlimited, so that every encoded value can be decoded. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          // The default pool is thread-local, and each run has a new thread.
          .recyclerPool(JsonRecyclerPools.sharedConcurrentDequePool())
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  String encode(List<T> items) {
    if (items.isEmpty()) {
      return EMPTY_ARRAY;
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = JSON.createGenerator(text)) {
      generator.writeStartArray();
      for (T item : items) {
        generator.writeStartObject();
        List<?> values = toValues.apply(item);
        for (int i = 0; i < fields.size(); i++) {
          generator.writeObjectField(fields.get(i), values.get(i));
        }
        generator.writeEndObject();
      }
      generator.writeEndArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  List<T> decode(String text) throws IOException {
    if (text.equals(EMPTY_ARRAY)) {
      return List.of();
    }
    List<T> items = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.START_OBJECT) {
        List<String> values = new ArrayList<>(Collections.nCopies(fields.size(), ""));
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
          int fieldIndex = fields.indexOf(parser.currentName());
          parser.nextToken();
          values.set(fieldIndex, parser.getText());
        }
        items.add(fromValues.apply(values));
      }
    }
    return List.copyOf(items);
  }

  /** Returns {@code item} as a tree, for embedding in a cluster message. */
  ObjectNode toTree(T item) {
    ObjectNode tree = JsonTrees.createObject();
    List<?> values = toValues.apply(item);
    for (int i = 0; i < fields.size(); i++) {
      tree.putPOJO(fields.get(i), values.get(i));
    }
    return tree;
  }

  List<ObjectNode> toTrees(List<T> items) {
    return JsonTrees.encodeAll(items, this::toTree);
  }

  T fromTree(JsonNode tree) {
    return fromValues.apply(fields.stream().map(field -> tree.required(field).asText()).toList());
  }
}
