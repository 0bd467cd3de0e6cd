package dev.laneway.fakes.signal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fakes the signal-cli daemon for {@link #ACCOUNT} with {@code --receive-mode=on-connection}:
 * events are buffered while no stream is open, and are delivered at most once.
 */
public final class FakeSignal extends LoopbackServer {
  public static final String ACCOUNT = "+15550000001";
  public static final String GROUP = "Zm9ydHktdHdvK2dyb3VwL2lk/+A=";

  private static final int MAX_TEXT_BYTES = 2000;
  private static final int INVALID_PARAMS = -32602;
  private static final Pattern RECIPIENT_PATTERN = Pattern.compile("\\+\\d{3,15}|[0-9a-f-]{36}");
  private static final Pattern STYLE_PATTERN =
      Pattern.compile("(\\d+):(\\d+):(BOLD|ITALIC|SPOILER|STRIKETHROUGH|MONOSPACE)");
  private static final Pattern DATA_URI_PATTERN =
      Pattern.compile("data:[\\w.+-]+/[\\w.+-]+;filename=([^;,]+);base64,(.*)");

  /**
   * An accepted outbound call.
   *
   * @param to the group id or the recipient
   */
  public record RpcCall(String method, String to, JsonNode params, long timestamp) {
    public String getText() {
      return params.path("message").asText("");
    }

    /** Returns the attachment, if there is one. */
    public Optional<FakeRequest.Part> findAttachment() {
      Matcher uri = DATA_URI_PATTERN.matcher(params.path("attachments").path(0).asText(""));
      return uri.matches()
          ? Optional.of(
              new FakeRequest.Part(
                  URLDecoder.decode(uri.group(1), StandardCharsets.UTF_8),
                  Base64.getDecoder().decode(uri.group(2))))
          : Optional.empty();
    }
  }

  /** Intercepts a send. It may call {@code send}, skip it or block. */
  @FunctionalInterface
  public interface Fault {
    FakeResponse intercept(Supplier<FakeResponse> send) throws InterruptedException;
  }

  private final EventStreams streams = new EventStreams();
  private final AtomicLong lastTimestamp = new AtomicLong(System.currentTimeMillis());
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private final Queue<RpcCall> calls = new ConcurrentLinkedQueue<>();
  private final Queue<Fault> faults = new ConcurrentLinkedQueue<>();
  private volatile Consumer<RpcCall> sendListener = _ -> {};

  private volatile boolean singleAccountMode;
  private volatile boolean upstreamReachable = true;

  /** Ignores the {@code account} parameter, as a daemon that is started with {@code -a} does. */
  public void enableSingleAccountMode() {
    singleAccountMode = true;
  }

  /** Sets whether the daemon can reach Signal. Keep-alives and local methods are unaffected. */
  public void setUpstreamReachable(boolean reachable) {
    upstreamReachable = reachable;
  }

  private boolean hasValidHost(FakeRequest request) {
    return request.header("host").equals(url().getAuthority());
  }

  public static String toUuid(String number) {
    return UUID.nameUUIDFromBytes(number.getBytes(StandardCharsets.UTF_8)).toString();
  }

  /**
   * Returns a mention of {@code number} whose placeholder is at index {@code start} of the text.
   */
  public static JsonNode createMention(String number, int start) {
    return Json.tree(
        Map.of(
            "name", number, "number", number, "uuid", toUuid(number), "start", start, "length", 1));
  }

  /** Delivers a direct message and returns its envelope. */
  public ObjectNode receiveMessage(String from, String text) {
    return receiveMessage(from, text, _ -> {});
  }

  /** Delivers a message after {@code customizer} has modified its {@code dataMessage}. */
  public ObjectNode receiveMessage(
      String from, @Nullable String text, Consumer<ObjectNode> customizer) {
    ObjectNode envelope = createEnvelope(from);
    customizer.accept(
        envelope
            .putObject("dataMessage")
            .put("timestamp", envelope.path("timestamp").asLong())
            .put("message", text));
    deliverEnvelope(envelope);
    return envelope;
  }

  /**
   * Delivers a group message, prefixed with a mention of the bot if {@code mentionsBot} is true.
   */
  public ObjectNode receiveGroupMessage(
      String group, String from, String text, boolean mentionsBot) {
    return receiveMessage(
        from,
        mentionsBot ? "\uFFFC " + text : text,
        data -> {
          data.putObject("groupInfo").put("groupId", group).put("type", "DELIVER");
          if (mentionsBot) {
            data.putArray("mentions").add(createMention(ACCOUNT, 0));
          }
        });
  }

  public ObjectNode receiveAttachment(String from, String name, String mediaType, byte[] bytes) {
    String id = UUID.randomUUID().toString();
    files.put(id, bytes);
    return receiveMessage(
        from,
        null,
        data ->
            data.putArray("attachments")
                .addObject()
                .put("id", id)
                .put("filename", name)
                .put("contentType", mediaType)
                .put("size", bytes.length));
  }

  /** Creates an envelope without content, for {@link #deliverEnvelope}. */
  public ObjectNode createEnvelope(String from) {
    return Json.createObject()
        .put("sourceNumber", from)
        .put("sourceUuid", toUuid(from))
        .put("sourceName", "Person " + from)
        .put("serverReceivedTimestamp", System.currentTimeMillis())
        .put("timestamp", lastTimestamp.incrementAndGet());
  }

  public void deliverEnvelope(JsonNode envelope) {
    streams.publishEvent(
        "event:receive\ndata:"
            + Json.createObject().put("account", ACCOUNT).set("envelope", envelope)
            + "\n\n");
  }

  /** Sends the comment that the daemon sends every 15 seconds. */
  public void sendKeepAlive() {
    streams.publishEvent(":\n");
  }

  public void dropStreams() {
    streams.closeStreams();
  }

  /** Counts the streams whose client is connected. */
  public int countOpenStreams() {
    return streams.countOpenStreams();
  }

  public List<RpcCall> getCalls(String method) {
    return calls.stream().filter(call -> call.method().equals(method)).toList();
  }

  /** Sets a listener that is called with each sent message before the response is written. */
  public void onSend(Consumer<RpcCall> newListener) {
    sendListener = newListener;
  }

  public void injectSendFault(Fault fault) {
    faults.add(fault);
  }

  public static Fault createErrorFault(int code, String message) {
    return _ -> createError(code, message);
  }

  /**
   * Returns a fault with a per-recipient failure, which the daemon reports inside a successful
   * result.
   */
  public static Fault createRecipientFault(String type, long retryAfterSeconds) {
    return _ ->
        createResult(
            Map.of(
                "timestamp",
                1,
                "results",
                List.of(Map.of("type", type, "retryAfterSeconds", retryAfterSeconds))));
  }

  /** Returns a fault that sends the message and closes the connection without a response. */
  public static Fault createLostResponseFault() {
    return send -> {
      var _ = send.get();
      return FakeResponse.HANG_UP;
    };
  }

  @Override
  protected boolean handleStreaming(FakeRequest request, HttpExchange exchange) throws IOException {
    if (!request.path().equals("/api/v1/events")
        || !hasValidHost(request)
        || !(singleAccountMode || ACCOUNT.equals(request.query().get("account")))) {
      return false;
    }
    streams.serveStream(exchange);
    return true;
  }

  @Override
  protected FakeResponse handle(FakeRequest request) throws InterruptedException {
    if (!hasValidHost(request)) {
      return FakeResponse.empty(421);
    }
    if (!request.path().equals("/api/v1/rpc")) {
      return FakeResponse.empty(request.path().equals("/api/v1/events") ? 400 : 404);
    }
    JsonNode call = request.json();
    if (!request.header("content-type").startsWith("application/json")
        || !call.path("jsonrpc").asText().equals("2.0")
        || !call.has("id")) {
      violation("not a JSON-RPC call: " + call);
      return FakeResponse.empty(415);
    }
    String method = call.path("method").asText();
    JsonNode params = call.path("params");
    if (!singleAccountMode
        && !method.equals("version")
        && !params.path("account").asText().equals(ACCOUNT)) {
      return createError(INVALID_PARAMS, "Specified account does not exist");
    }
    Fault fault = method.equals("send") ? faults.poll() : null;
    return fault == null
        ? handleMethod(method, params)
        : fault.intercept(() -> handleMethod(method, params));
  }

  private FakeResponse handleMethod(String method, JsonNode params) {
    return switch (method) {
      case "version" -> createResult(Map.of("version", "0.14.6"));
      case "listIdentities" ->
          createResult(
              Stream.of(
                      Map.of(
                          "number", "+15550000002", "safetyNumber", "11111 ".repeat(11) + "22222"),
                      Map.of("number", ACCOUNT, "safetyNumber", "11111 ".repeat(11) + "11111"))
                  .filter(identity ->
                      !params.has("number")
                          || identity.containsValue(params.path("number").asText()))
                  .toList());
      case "listDevices" ->
          upstreamReachable
              ? createResult(List.of(Map.of("id", 1)))
              : createError(-3, "Failed to get linked devices");
      case "listGroups" -> createResult(List.of(Map.of("id", GROUP, "name", "Team")));
      case "getAttachment" -> {
        byte[] file = files.get(params.path("id").asText());
        yield file == null
            ? createError(-1, "Could not find attachment")
            : createResult(Map.of("data", file));
      }
      case "send", "sendTyping", "sendReaction" -> handleOutboundCall(method, params);
      default -> rejectInvalidCall("the method " + method);
    };
  }

  private FakeResponse handleOutboundCall(String method, JsonNode params) {
    String to = params.path("groupId").asText(params.path("recipient").path(0).asText(""));
    var call = new RpcCall(method, to, params, lastTimestamp.incrementAndGet());
    if (params.has("groupId")
        ? params.has("recipient")
        : !RECIPIENT_PATTERN.matcher(to).matches()) {
      return rejectInvalidCall("the recipient of " + params);
    }
    if (method.equals("send") && !isValidMessage(call)) {
      return rejectInvalidCall("the message " + params);
    }
    if (method.equals("sendReaction")
        && !(params.path("targetTimestamp").isLong()
            && RECIPIENT_PATTERN.matcher(params.path("targetAuthor").asText()).matches())) {
      return rejectInvalidCall("the reaction " + params);
    }
    if (!upstreamReachable) {
      return createError(-32603, "Failed to send message: timeout (PushNetworkException)");
    }
    calls.add(call);
    if (method.equals("send")) {
      sendListener.accept(call);
    }
    return createResult(
        Map.of("timestamp", call.timestamp(), "results", List.of(Map.of("type", "SUCCESS"))));
  }

  private static boolean isValidMessage(RpcCall call) {
    String text = call.getText();
    return text.getBytes(StandardCharsets.UTF_8).length <= MAX_TEXT_BYTES
        && (call.params().has("attachments") ? call.findAttachment().isPresent() : !text.isBlank())
        && Stream.of("mention", "mentions", "previewUrl").noneMatch(call.params()::has)
        && call.params()
            .path("textStyle")
            .valueStream()
            .map(style -> STYLE_PATTERN.matcher(style.asText()))
            .allMatch(style ->
                style.matches()
                    && Integer.parseInt(style.group(1)) + Integer.parseInt(style.group(2))
                        <= text.length());
  }

  private FakeResponse rejectInvalidCall(String description) {
    violation("invalid: " + description);
    return createError(-1, "Invalid request");
  }

  private static FakeResponse createResult(Object result) {
    return FakeResponse.ofJson(200, Map.of("jsonrpc", "2.0", "id", 1, "result", result));
  }

  private static FakeResponse createError(int code, String message) {
    return FakeResponse.ofJson(
        200, Map.of("jsonrpc", "2.0", "id", 1, "error", Map.of("code", code, "message", message)));
  }
}
