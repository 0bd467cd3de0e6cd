package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.embedded.model.ModelTexts;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Selects the stored provider data that one request replays, and binds the reply's data to that
 * request.
 *
 * <p>The stored form is {@code {"prefix": hash, "data": ..., "reset": true}}. The hash covers the
 * model and everything that preceded the reply, because providers reject signed reasoning whose
 * prefix has changed. {@code reset} marks a reply whose request had its earlier data rejected.
 */
final class ProviderDataReplay {

  private final List<ModelMessage> messages = new ArrayList<>();
  private final List<String> header = new ArrayList<>();
  private final boolean discardsStoredData;
  private int hashedMessageCount = -1;
  private String prefixHash = "";
  private boolean replaysData;

  /**
   * Selects the data for {@code request}.
   *
   * @param modelKey identifies the model and its wire format
   * @param discardsStoredData true if the server has rejected the stored data
   */
  ProviderDataReplay(String modelKey, LanguageModel.Request request, boolean discardsStoredData) {
    this.discardsStoredData = discardsStoredData;
    header.addAll(List.of(modelKey, request.system()));
    request
        .tools()
        .forEach(
            tool -> header.addAll(List.of(tool.name(), tool.description(), tool.parameters())));
    List<JsonNode> envelopes =
        request.messages().stream().map(ProviderDataReplay::parseEnvelope).toList();
    int firstReplayedIndex = discardsStoredData ? envelopes.size() : 0;
    for (int i = firstReplayedIndex; i < envelopes.size(); i++) {
      if (envelopes.get(i).has("reset")) {
        firstReplayedIndex = i;
      }
    }
    for (int i = 0; i < envelopes.size(); i++) {
      ModelMessage message = request.messages().get(i);
      if (message instanceof ModelMessage.Assistant assistant) {
        JsonNode envelope = envelopes.get(i);
        boolean isReplayed =
            i >= firstReplayedIndex
                && envelope.has("data")
                && envelope.path("prefix").asText().equals(hashPrefix());
        replaysData |= isReplayed;
        message =
            new ModelMessage.Assistant(
                assistant.text(),
                assistant.calls(),
                isReplayed ? envelope.path("data").toString() : "");
      }
      messages.add(message);
    }
  }

  /** Returns the request's messages, in which {@code providerData} is the codec's JSON or empty. */
  List<ModelMessage> getMessages() {
    return messages;
  }

  boolean replaysData() {
    return replaysData;
  }

  /** Returns the stored form of a reply's {@code data}; empty if there is nothing to store. */
  String bindData(JsonNode data) {
    ObjectNode envelope = ModelJson.MAPPER.createObjectNode();
    if (!data.isEmpty()) {
      envelope.put("prefix", hashPrefix()).set("data", data);
    }
    if (discardsStoredData) {
      envelope.put("reset", true);
    }
    return envelope.isEmpty() ? "" : envelope.toString();
  }

  private static JsonNode parseEnvelope(ModelMessage message) {
    return message instanceof ModelMessage.Assistant assistant
            && !assistant.providerData().isEmpty()
        ? ModelJson.parseValue(assistant.providerData())
        : MissingNode.getInstance();
  }

  /**
   * Extends a hash chain over the messages selected so far, so that a model without provider data
   * incurs no hashing.
   */
  private String hashPrefix() {
    MessageDigest digest = ModelTexts.createSha256();
    for (; hashedMessageCount < messages.size(); hashedMessageCount++) {
      hashField(digest, prefixHash);
      if (hashedMessageCount < 0) {
        header.forEach(field -> hashField(digest, field));
      } else {
        hashMessage(digest, messages.get(hashedMessageCount));
      }
      prefixHash = HexFormat.of().formatHex(digest.digest(), 0, 16);
    }
    return prefixHash;
  }

  private static void hashMessage(MessageDigest digest, ModelMessage message) {
    hashField(digest, message.text());
    message.images().forEach(image -> digest.update(image.bytes()));
    if (message instanceof ModelMessage.Assistant assistant) {
      hashField(digest, assistant.providerData());
      assistant
          .calls()
          .forEach(call ->
              List.of(call.id(), call.name(), call.arguments())
                  .forEach(field -> hashField(digest, field)));
    }
  }

  private static void hashField(MessageDigest digest, String field) {
    digest.update(field.getBytes(StandardCharsets.UTF_8));
    digest.update((byte) 0);
  }
}
