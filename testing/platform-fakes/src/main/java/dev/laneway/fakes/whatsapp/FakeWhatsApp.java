package dev.laneway.fakes.whatsapp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import dev.laneway.fakes.StyleMarkup;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fakes one business number. Set {@code channels.whatsapp.apiRoot} to {@link #getApiRoot}, use the
 * credential constants, and set a target on {@link #getWebhooks}. A user id is a phone number in
 * digits or a business-scoped id such as {@code US.42}.
 *
 * <p>The fake enforces the token, text lengths, file types, the per-user rate limit and the 24-hour
 * service window. A send outside that window fails asynchronously, by webhook.
 */
public final class FakeWhatsApp extends LoopbackServer {
  public static final String ACCESS_TOKEN = "fake-access-token";
  public static final String APP_SECRET = "fake-app-secret";
  public static final String BUSINESS_ACCOUNT_ID = "102290129340398";
  public static final String PHONE_NUMBER_ID = "106540352242922";

  private static final String VERSION_PATH = "/v25.0/";
  private static final Duration SERVICE_WINDOW = Duration.ofHours(24);
  private static final Duration PAIR_INTERVAL = Duration.ofSeconds(6);
  private static final int PAIR_BURST = 45;

  /**
   * A message that was delivered to a user.
   *
   * @param content the JSON object under the key {@code type}
   */
  public record SentMessage(
      String id, String to, String type, JsonNode content, @Nullable String replyTo) {
    /** Returns the text as the client displays it. */
    public String getDisplayedText() {
      JsonNode body = type.equals("interactive") ? content.at("/body/text") : content.path("body");
      return StyleMarkup.stripMarkup(body.asText());
    }

    /** Returns the objects with {@code id} and {@code title} of its reply buttons or list rows. */
    public List<JsonNode> listChoices() {
      return InteractiveContent.listChoices(content);
    }
  }

  /** A user's message and the {@code value} of its webhook notification. */
  public record UserMessage(String id, ObjectNode value, CompletableFuture<Void> acknowledged) {}

  private final WebhookSender webhooks = new WebhookSender();
  private final Queue<SentMessage> sentMessages = new ConcurrentLinkedQueue<>();
  private final List<Consumer<SentMessage>> listeners = new CopyOnWriteArrayList<>();
  private final Queue<Function<JsonNode, FakeResponse>> faults = new ConcurrentLinkedQueue<>();
  private final Map<String, Instant> lastInboundAt = new ConcurrentHashMap<>();
  private final Map<String, Instant> pairBucketFullAt = new ConcurrentHashMap<>();
  private final Set<String> receivedIds = ConcurrentHashMap.newKeySet();
  private final Set<String> typingMessageIds = ConcurrentHashMap.newKeySet();
  private final InstantSource clock;
  private final MediaStore media;
  private volatile boolean rateLimitsEnabled = true;

  private volatile boolean appSubscribed = true;

  public FakeWhatsApp() {
    this(InstantSource.system());
  }

  public FakeWhatsApp(InstantSource clock) {
    this.clock = clock;
    this.media = new MediaStore(url(), clock);
  }

  public URI getApiRoot() {
    return URI.create(url() + VERSION_PATH);
  }

  public WebhookSender getWebhooks() {
    return webhooks;
  }

  public UserMessage receiveMessage(String userId, String text) {
    return receiveMessage(userId, "text", Map.of("body", text), _ -> {});
  }

  /**
   * Delivers an inbound message of any {@code type}.
   *
   * @param customizer modifies the message before delivery
   */
  public UserMessage receiveMessage(
      String userId, String type, Object content, Consumer<ObjectNode> customizer) {
    String id = generateMessageId();
    ObjectNode value = Json.createObject();
    value
        .putArray("contacts")
        .addObject()
        .put(isPhoneNumber(userId) ? "wa_id" : "user_id", userId)
        .putObject("profile")
        .put("name", "Person " + userId);
    customizer.accept(
        value
            .putArray("messages")
            .addObject()
            .put("id", id)
            .put(isPhoneNumber(userId) ? "from" : "from_user_id", userId)
            .put("timestamp", String.valueOf(clock.instant().getEpochSecond()))
            .put("type", type)
            .set(type, Json.tree(content)));
    receivedIds.add(id);
    openServiceWindow(userId);
    return new UserMessage(
        id, value, appSubscribed ? webhooks.sendNotification(value) : new CompletableFuture<>());
  }

  /**
   * Delivers the tap of {@code userId} on the button or list row {@code choiceId} of {@code sent}.
   */
  public UserMessage pressButton(String userId, SentMessage sent, String choiceId) {
    String type = InteractiveContent.isList(sent.content()) ? "list_reply" : "button_reply";
    JsonNode choice =
        sent.listChoices().stream()
            .filter(candidate -> candidate.path("id").asText().equals(choiceId))
            .findFirst()
            .orElseThrow();
    return receiveMessage(
        userId,
        "interactive",
        Map.of("type", type, type, choice),
        message -> message.putObject("context").put("id", sent.id()));
  }

  /** Delivers an inbound image or document. */
  public UserMessage receiveMedia(String userId, String caption, String mediaType, byte[] bytes) {
    var file =
        Map.of("id", media.addMedia(mediaType, bytes), "mime_type", mediaType, "caption", caption);
    return receiveMessage(
        userId, mediaType.startsWith("image/") ? "image" : "document", file, _ -> {});
  }

  public CompletableFuture<Void> redeliverMessage(UserMessage message) {
    return webhooks.sendNotification(message.value());
  }

  /** Opens the 24-hour service window for {@code userId}, as an inbound message does. */
  public void openServiceWindow(String userId) {
    lastInboundAt.put(userId, clock.instant());
  }

  public List<SentMessage> getSentMessages() {
    return List.copyOf(sentMessages);
  }

  /**
   * Adds a listener that is called with each sent message except reactions, before the response is
   * written.
   */
  public void onSend(Consumer<SentMessage> listener) {
    listeners.add(listener);
  }

  public boolean hasTypingIndicator(String messageId) {
    return typingMessageIds.contains(messageId);
  }

  public byte[] getMediaBytes(String mediaId) {
    return media.getBytes(mediaId);
  }

  /** Makes media URLs point to {@code host}. */
  public void serveMediaFrom(URI host) {
    media.host = host;
  }

  /** Rejects the next message with the Graph API error {@code code}. */
  public void rejectNextSend(int code) {
    faults.add(_ -> new GraphError(code, "Rejected").toResponse());
  }

  /** Rejects the next message with the per-recipient rate limit error. */
  public void rateLimitNextSend(Duration retryAfter) {
    FakeResponse errorResponse = new GraphError(131056, "Too many messages").toResponse();
    faults.add(
        _ -> errorResponse.withHeader("Retry-After", String.valueOf(retryAfter.toSeconds())));
  }

  /**
   * Closes the connection on the next send, after delivering the message if {@code delivered} is
   * true.
   */
  public void disconnectOnNextSend(boolean delivered) {
    faults.add(message -> {
      if (delivered) {
        deliverMessage(message);
      }
      return FakeResponse.HANG_UP;
    });
  }

  /** Delivers the next message and responds with HTTP 500 and Meta's "service unavailable" code. */
  public void failNextSendAfterDelivery() {
    faults.add(message -> {
      deliverMessage(message);
      return FakeResponse.ofJson(500, Map.of("error", Map.of("code", 2)));
    });
  }

  /** Removes the app from {@code subscribed_apps}, so that users' messages cause no webhook. */
  public void unsubscribeApp() {
    appSubscribed = false;
  }

  public void disableRateLimits() {
    rateLimitsEnabled = false;
  }

  @Override
  protected FakeResponse handle(FakeRequest request) {
    try {
      String token = request.header("authorization").replace("Bearer ", "");
      GraphError.throwUnless(token.equals(ACCESS_TOKEN), 190, "Malformed access token " + token);
      String path = request.path().replace(VERSION_PATH, "");
      return switch (request.method() + " " + path) {
        case "GET /attachments" -> media.handleDownload(request.query());
        case "GET " + PHONE_NUMBER_ID ->
            createOkResponse(
                Json.createObject()
                    .put("verified_name", "Example")
                    .put("display_phone_number", "+1 555-010-0000")
                    .put("quality_rating", "GREEN"));
        case "GET " + BUSINESS_ACCOUNT_ID + "/subscribed_apps" ->
            createOkResponse(
                Map.of(
                    "data",
                    appSubscribed
                        ? List.of(
                            Map.of("whatsapp_business_api_data", Map.of("id", "1", "name", "Bot")))
                        : List.of()));
        case "POST " + PHONE_NUMBER_ID + "/media" -> createOkResponse(media.handleUpload(request));
        case "POST " + PHONE_NUMBER_ID + "/messages" -> handleMessagePost(request.json());
        default -> createOkResponse(media.describeMedia(path));
      };
    } catch (GraphError e) {
      return e.toResponse();
    }
  }

  private FakeResponse handleMessagePost(JsonNode body) {
    requireValid(body.path("messaging_product").asText().equals("whatsapp"), "messaging_product");
    if (body.has("status")) {
      String id = body.path("message_id").asText();
      GraphError.throwUnless(receivedIds.contains(id), 100, "Invalid message_id");
      requireValid(body.path("status").asText().equals("read"), "status");
      if (body.at("/typing_indicator/type").asText().equals("text")) {
        typingMessageIds.add(id);
      }
      return createOkResponse(Json.createObject().put("success", true));
    }
    Function<JsonNode, FakeResponse> fault = body.has("reaction") ? null : faults.poll();
    return fault != null ? fault.apply(body) : deliverMessage(body);
  }

  private FakeResponse deliverMessage(JsonNode body) {
    String to = body.path(body.has("to") ? "to" : "recipient").asText();
    requireValid(!to.isEmpty() && isPhoneNumber(to) == body.has("to"), "to or recipient");
    String type = body.path("type").asText();
    JsonNode content = body.path(type);
    validateContent(type, content);
    enforcePairRateLimit(to);
    SentMessage message =
        new SentMessage(
            generateMessageId(), to, type, content, body.at("/context/message_id").textValue());
    ObjectNode status = Json.createObject().put("id", message.id()).put("recipient_id", to);
    if (lastInboundAt.getOrDefault(to, Instant.MIN).plus(SERVICE_WINDOW).isAfter(clock.instant())) {
      sentMessages.add(message);
      if (!type.equals("reaction")) {
        listeners.forEach(listener -> listener.accept(message));
      }
      status.put("status", "delivered");
    } else {
      status
          .put("status", "failed")
          .putArray("errors")
          .add(new GraphError(131047, "Re-engagement message").toJson());
    }
    ObjectNode value = Json.createObject();
    value.putArray("statuses").add(status);
    // Meta sends the status webhook after the API response.
    CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, Thread::startVirtualThread)
        .execute(() -> webhooks.sendNotification(value));
    return createOkResponse(Map.of("messages", List.of(Map.of("id", message.id()))));
  }

  private void validateContent(String type, JsonNode content) {
    switch (type) {
      case "text" -> {
        String text = content.path("body").asText();
        requireValid(!text.isBlank() && text.codePointCount(0, text.length()) <= 4096, "text.body");
        if (content.path("preview_url").asBoolean()) {
          violation("a text that would load a link preview");
        }
      }
      case "interactive" ->
          InteractiveContent.findInvalidParameter(content)
              .ifPresent(parameter -> requireValid(false, parameter));
      case "image", "document" -> media.describeMedia(content.path("id").asText());
      case "reaction" ->
          requireValid(content.has("message_id") && content.has("emoji"), "reaction");
      default -> requireValid(false, "type");
    }
  }

  private void enforcePairRateLimit(String userId) {
    Instant now = clock.instant();
    pairBucketFullAt.compute(
        userId,
        (_, previousFullAt) -> {
          Instant fullAt =
              (previousFullAt == null || previousFullAt.isBefore(now) ? now : previousFullAt)
                  .plus(PAIR_INTERVAL);
          boolean withinLimit = !fullAt.isAfter(now.plus(PAIR_INTERVAL.multipliedBy(PAIR_BURST)));
          GraphError.throwUnless(
              withinLimit || !rateLimitsEnabled, 131056, "Too many messages to this user");
          return fullAt;
        });
  }

  private void requireValid(boolean valid, String parameter) {
    if (!valid) {
      violation("invalid " + parameter);
      throw new GraphError(100, "Invalid parameter: " + parameter);
    }
  }

  private static FakeResponse createOkResponse(Object body) {
    return FakeResponse.ofJson(200, body);
  }

  private static boolean isPhoneNumber(String userId) {
    return userId.matches("\\d+");
  }

  private static String generateMessageId() {
    return "wamid." + UUID.randomUUID();
  }
}
