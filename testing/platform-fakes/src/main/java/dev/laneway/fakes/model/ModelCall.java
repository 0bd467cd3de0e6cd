package dev.laneway.fakes.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A valid model request and its response, independent of the wire format. */
public final class ModelCall {
  private static final Pattern MESSAGE_HEADER =
      Pattern.compile(
          "(?m)^\\[(From [^\\]\\n]*, )?\\w{3} \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d [^\\]\\n]+]\\n");

  private final WireFormat format;
  private final Map<String, String> headers;
  private final JsonNode body;
  private final FakeModelExchange exchange;
  private final List<RequestMessage> messages;

  /**
   * One message of the request.
   *
   * @param role {@code system}, {@code user}, {@code assistant} or {@code tool}
   * @param images each formatted as {@code <media type>;base64,<data>}
   * @param callIds the ids of an assistant message's tool calls, or the call id of a tool result
   */
  public record RequestMessage(
      String role, String text, List<String> images, List<String> callIds) {}

  /** A tool call in the response. It is not validated, so a test can send a malformed one. */
  public record ToolUse(String id, String name, String arguments) {}

  ModelCall(
      WireFormat format, Map<String, String> headers, JsonNode body, FakeModelExchange exchange) {
    this.format = format;
    this.headers = headers;
    this.body = body;
    this.exchange = exchange;
    this.messages = format.parseMessages(headers, body);
  }

  List<RequestMessage> getAllMessages() {
    return messages;
  }

  public JsonNode getBody() {
    return body;
  }

  /** Returns the request headers, keyed by lower-case name. */
  public Map<String, String> getHeaders() {
    return headers;
  }

  public String getModel() {
    return body.path("model").asText();
  }

  public String getSystemPrompt() {
    return messages.getFirst().role().equals("system") ? messages.getFirst().text() : "";
  }

  /**
   * Returns the request's messages, excluding the system prompt and each sender and time header,
   * which {@link #getBody} has.
   */
  public List<RequestMessage> getMessages() {
    return messages.stream()
        .filter(message -> !message.role().equals("system"))
        .map(message ->
            new RequestMessage(
                message.role(),
                MESSAGE_HEADER.matcher(message.text()).replaceAll(""),
                message.images(),
                message.callIds()))
        .toList();
  }

  public String getLastText() {
    return getMessages().getLast().text();
  }

  /** Returns the names of the tools declared in the request. */
  public List<String> getToolNames() {
    return body.path("tools")
        .valueStream()
        .map(tool -> (tool.has("function") ? tool.path("function") : tool).path("name").asText())
        .toList();
  }

  /** Sends the response headers without any event. */
  public ModelCall sendHeaders() {
    exchange.sendEvents("", false);
    return this;
  }

  public ModelCall streamText(String text) {
    return streamRawEvents(format.encodeText(text));
  }

  /** Streams a reasoning block with an opaque {@code signature}, which the client should replay. */
  public ModelCall streamReasoning(String signature) {
    return streamRawEvents(format.encodeReasoning(signature));
  }

  /** Responds with {@code json} instead of a stream. */
  public void sendJson(int status, String json) {
    exchange.sendResponse(status, Map.of(), json);
  }

  /** Sends {@code events}, already encoded as server-sent events. */
  public ModelCall streamRawEvents(String events) {
    exchange.sendEvents(events, false);
    return this;
  }

  /** Ends the response, reporting 10 input and 5 output tokens. */
  public void finishResponse() {
    exchange.sendEvents(format.encodeEnd(WireFormat.StopReason.FINISHED), true);
  }

  public void sendAnswer(String text) {
    exchange.sendEvents(
        format.encodeText(text) + format.encodeEnd(WireFormat.StopReason.FINISHED), true);
  }

  public void finishAtTokenLimit() {
    exchange.sendEvents(format.encodeEnd(WireFormat.StopReason.TOKEN_LIMIT), true);
  }

  public void callTool(String name, String arguments) {
    callTools(new ToolUse("call_" + messages.size(), name, arguments));
  }

  public void callTools(ToolUse... calls) {
    exchange.sendEvents(
        Stream.of(calls).map(format::encodeToolCall).collect(joining())
            + format.encodeEnd(WireFormat.StopReason.TOOLS),
        true);
  }

  /** Streams a tool call without ending the response. */
  public ModelCall streamToolCall(ToolUse call) {
    return streamRawEvents(format.encodeToolCall(call));
  }

  public void sendError(int status, String message) {
    String type = status < 500 ? "invalid_request_error" : "api_error";
    exchange.sendResponse(status, Map.of(), WireFormat.encodeErrorBody(type, message));
  }

  /**
   * Responds with HTTP 429.
   *
   * @param retryAfter the {@code Retry-After} header: seconds or an HTTP date
   */
  public void sendRateLimitError(String retryAfter) {
    exchange.sendResponse(
        429, Map.of("retry-after", retryAfter), WireFormat.encodeErrorBody("rate limited"));
  }

  /** Sends an error event in an HTTP 200 response, and ends the response. */
  public void sendStreamError(String message) {
    exchange.sendEvents(format.encodeErrorEvent(message), true);
  }

  /** Ends the HTTP body normally, but omits the stream's terminal events. */
  public void truncateResponse() {
    exchange.sendEvents("", true);
  }

  /** Closes the TCP connection. */
  public void disconnect() {
    exchange.disconnect();
  }

  /** Returns a future that completes if the client disconnects before the response ends. */
  public CompletableFuture<Void> getCancellation() {
    return exchange.getCancellation();
  }
}
