package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.agent.TokenUsage;
import java.util.Optional;

/**
 * Encodes the request and decodes the response of one call, in one wire format. Implementations
 * perform no I/O.
 */
interface ModelApiCodec {
  /** Returns a codec that decodes into {@code reply}. */
  static ModelApiCodec create(ApiRequest request, ReplyAccumulator reply) {
    return switch (request.constraints().api()) {
      case OPENAI_COMPLETIONS -> new OpenAiChatCodec(request, reply);
      case OPENAI_RESPONSES -> new OpenAiResponsesCodec(request, reply);
      case ANTHROPIC_MESSAGES -> new AnthropicCodec(request, reply);
    };
  }

  /** Returns the path of the generation endpoint, relative to the base URL. */
  String getPath();

  /** Returns the body of a streaming request. */
  ObjectNode encodeRequest();

  /**
   * Returns the cumulative token usage in {@code event}, which may be an error event or a
   * non-streamed response.
   */
  Optional<TokenUsage> decodeUsage(JsonNode event);

  void decodeEvent(JsonNode event) throws InterruptedException;

  /** Decodes a non-streamed response. Returns false if {@code response} is not one. */
  boolean decodeResponse(JsonNode response) throws InterruptedException;

  /** Handles the {@code [DONE]} marker. */
  default void decodeDoneMarker() {}

  /** Returns the opaque data to replay with the decoded reply; an empty node if there is none. */
  JsonNode getProviderData();
}
