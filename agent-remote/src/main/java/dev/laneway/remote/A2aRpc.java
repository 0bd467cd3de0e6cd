package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import dev.laneway.support.agent.TurnInput;
import java.time.Duration;
import java.util.function.Function;
import okhttp3.Request;

/** Encodes A2A's JSON-RPC requests, and unwraps their responses. */
record A2aRpc(AgentCard card, Function<Request.Builder, RemoteCall> callFactory) {
  static final int TASK_NOT_FOUND = -32001;
  static final int UNSUPPORTED_OPERATION = -32004;

  /**
   * Creates the call of a streaming method. Pass each of its responses to {@link #unwrapResult}.
   */
  RemoteCall openStream(String method, ObjectNode params) {
    return createCall(method, params, "text/event-stream");
  }

  JsonNode callMethod(String method, ObjectNode params) throws RemoteFailure, InterruptedException {
    try (RemoteCall call = createCall(method, params, "application/json")) {
      return unwrapResult(call.readRequired());
    }
  }

  private RemoteCall createCall(String method, ObjectNode params, String acceptedType) {
    if (!card.tenant().isEmpty()) {
      params.put("tenant", card.tenant());
    }
    ObjectNode body =
        Json.MAPPER
            .createObjectNode()
            .put("jsonrpc", "2.0")
            .put("id", 1)
            .put("method", method)
            .set("params", params);
    return callFactory.apply(
        A2aProtocol.createRequest(card.endpoint())
            .header("Accept", acceptedType)
            .post(PlatformHttp.json(body)));
  }

  static JsonNode unwrapResult(JsonNode response) throws RemoteFailure {
    if (response.hasNonNull("error")) {
      int code = response.at("/error/code").asInt();
      throw new RemoteFailure(
          RemoteFailure.Kind.REQUEST,
          "the remote agent rejected the request (" + code + ")",
          "JSON-RPC error "
              + code
              + ": "
              + RemoteFailure.quoteText(response.at("/error/message").asText()),
          code,
          Duration.ZERO);
    }
    if (!response.path("result").isObject()) {
      throw RemoteFailure.ofMalformedOutput(
          "A response has no JSON-RPC result: " + RemoteFailure.quoteText(response.toString()));
    }
    return response.path("result");
  }

  static ObjectNode encodeTaskParams(String taskId) {
    return Json.MAPPER.createObjectNode().put("id", taskId);
  }

  static ObjectNode encodeSendParams(ObjectNode message) {
    ObjectNode params = Json.MAPPER.createObjectNode().set("message", message);
    params.putObject("configuration").put("returnImmediately", true);
    return params;
  }

  static ObjectNode encodeMessage(String messageId, TurnInput input) {
    ObjectNode message =
        Json.MAPPER.createObjectNode().put("messageId", messageId).put("role", "ROLE_USER");
    ArrayNode parts = message.putArray("parts");
    parts.addObject().put("text", input.text());
    input
        .images()
        .forEach(image ->
            parts.addObject().put("raw", image.base64()).put("mediaType", image.mediaType()));
    return message;
  }
}
