package dev.laneway.fakes.slack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import dev.laneway.fakes.StyleMarkup;
import java.net.URI;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A fake Slack workspace with one app. Set {@code channels.slack.apiRoot} to {@link #getApiRoot}
 * and use the token constants. A conversation whose id starts with {@code D} is a direct message.
 * The bot is a member of every conversation that contains a message.
 *
 * <p>It enforces tokens, scopes, length limits and rate limits. Text that could notify users or
 * load a link preview is a {@linkplain #violations violation}.
 */
public final class FakeSlack extends LoopbackServer {
  public static final String BOT_TOKEN = "xoxb-fake-bot-token";
  public static final String APP_TOKEN = "xapp-fake-app-token";
  public static final String SIGNING_SECRET = "fake-signing-secret";
  public static final String BOT_USER = "UBOT";
  public static final String MENTION = "<@" + BOT_USER + ">";
  static final String BOT_ID = "BBOT";
  static final String TEAM = "T1";

  private static final String SCOPES =
      "app_mentions:read,assistant:write,channels:history,channels:read,chat:write,commands,files:read,files:write,"
          + "groups:history,groups:read,im:history,im:read,mpim:history,mpim:read,reactions:write,"
          + "users:read";

  /** A button. {@code style} is empty for the default. */
  public record SlackButton(String blockId, String value, String label, String style) {}

  /**
   * The current state of a message.
   *
   * @param text mrkdwn, or Markdown if it was streamed
   * @param streaming true while it is an open stream
   * @param tasks its task cards, each as {@code title: status}
   */
  public record WorkspaceMessage(
      String chat,
      String ts,
      @Nullable String thread,
      String text,
      List<String> reactions,
      List<String> fileIds,
      List<SlackButton> buttons,
      boolean streaming,
      List<String> tasks) {
    /** Returns the text without mrkdwn markup and escapes. */
    public String getDisplayText() {
      return StyleMarkup.stripMarkup(text.replaceAll("<(?:[^<>|]*\\|)?([^<>]*)>", "$1"))
          .replace("&lt;", "<")
          .replace("&gt;", ">")
          .replace("&amp;", "&");
    }

    /**
     * Returns the clickable URLs. With {@code parse=none}, those are only the ones in angle
     * brackets.
     */
    public List<String> getLinks() {
      return Pattern.compile("<(https?://[^<>|]+)")
          .matcher(text)
          .results()
          .map(link -> link.group(1).replace("&amp;", "&"))
          .toList();
    }

    static WorkspaceMessage of(String chat, JsonNode message) {
      return new WorkspaceMessage(
          chat,
          message.path("ts").asText(),
          FakeSlackWorkspace.isReply(message) ? message.path("thread_ts").asText() : null,
          message.path("text").asText(),
          message.path("reactions").findValuesAsText("name"),
          message.path("files").findValuesAsText("id"),
          FakeSlackBlocks.listButtons(message),
          FakeSlackStreams.isStreaming(message),
          message.path("tasks").valueStream().map(JsonNode::asText).toList());
    }
  }

  /**
   * A message that a user posted.
   *
   * @param acknowledged completes when the app has acknowledged all of its events
   */
  public record PostedMessage(String chat, String ts, CompletableFuture<Void> acknowledged) {}

  /** Replaces the default handling of one call. */
  @FunctionalInterface
  public interface Fault {
    /** Executes the call and closes the connection without a response. */
    Fault LOST_RESPONSE =
        call -> {
          var _ = call.get();
          return FakeResponse.HANG_UP;
        };

    FakeResponse intercept(Supplier<FakeResponse> call) throws InterruptedException;

    static Fault error(String code) {
      return _ -> FakeResponse.ofJson(200, createErrorBody(code));
    }

    static Fault rateLimit(long retryAfterSeconds) {
      return _ ->
          FakeResponse.ofJson(429, createErrorBody("ratelimited"))
              .withHeader("Retry-After", String.valueOf(retryAfterSeconds));
    }
  }

  private final Set<String> scopes = ConcurrentHashMap.newKeySet();
  private final Map<String, Queue<Fault>> faults = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> callCounts = new ConcurrentHashMap<>();
  private final FakeSlackFiles files = new FakeSlackFiles(url());
  private final FakeSlackWorkspace workspace;
  private final FakeSlackRateLimiter rateLimiter;
  private final FakeSlackEvents events;
  private final FakeSlackApi api;
  private volatile boolean rateLimitsEnforced = true;

  private final Map<String, ResponseTarget> responseTargets = new ConcurrentHashMap<>();
  private final Map<String, String> permanentErrors = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> rateLimitedCounts = new ConcurrentHashMap<>();

  /** The recipient of a {@code response_url}, which accepts five messages. */
  private record ResponseTarget(String chat, String user, AtomicInteger useCount) {}

  public FakeSlack() {
    this(InstantSource.system());
  }

  /** Uses {@code clock} for message timestamps and rate limits. */
  public FakeSlack(InstantSource clock) {
    workspace = new FakeSlackWorkspace(clock);
    rateLimiter = new FakeSlackRateLimiter(clock);
    events = new FakeSlackEvents(clock, this::violation);
    api = new FakeSlackApi(workspace, files, events, this::violation);
    scopes.addAll(List.of(SCOPES.split(",")));
  }

  public URI getApiRoot() {
    return URI.create(url() + "/api/");
  }

  public FakeSlackEvents getEvents() {
    return events;
  }

  public PostedMessage postMessage(String chat, String user, String text) {
    return postMessage(chat, null, user, text);
  }

  /**
   * Posts mrkdwn {@code text} as {@code user}. A {@link #MENTION} in a channel also sends an {@code
   * app_mention} event.
   */
  public PostedMessage postMessage(String chat, @Nullable String thread, String user, String text) {
    return sendMessageEvents(chat, postWithoutEvent(chat, thread, user, text));
  }

  /** Adds a message to history without sending events, and returns its ts. */
  public String postWithoutEvent(String chat, @Nullable String thread, String user, String text) {
    return storeMessage(chat, thread, Json.createObject().put("user", user).put("text", text));
  }

  public PostedMessage shareFile(
      String chat, String user, String name, String mediaType, byte[] bytes) {
    ObjectNode message = Json.createObject().put("user", user).put("subtype", "file_share");
    message.put("text", "").putArray("files").add(files.shareFile(name, mediaType, bytes));
    return sendMessageEvents(chat, storeMessage(chat, null, message));
  }

  /** Sends or resends the events of the message {@code ts}. */
  public PostedMessage sendMessageEvents(String chat, String ts) {
    ObjectNode message = workspace.getMessage(chat, ts);
    var acknowledged =
        events.sendEvent(FakeSlackApi.createMessageEvent(chat, message)).getAcknowledgement();
    if (!chat.startsWith("D") && message.path("text").asText().contains(MENTION)) {
      var mention = events.sendEvent(message.put("type", "app_mention").put("channel", chat));
      acknowledged = CompletableFuture.allOf(acknowledged, mention.getAcknowledgement());
    }
    return new PostedMessage(chat, ts, acknowledged);
  }

  public FakeSlackEvents.EventDelivery editMessage(PostedMessage message, String text) {
    return api.applyEdit(message.chat(), message.ts(), text);
  }

  public FakeSlackEvents.EventDelivery deleteMessage(PostedMessage message) {
    return api.applyDeletion(message.chat(), message.ts());
  }

  /** Invokes {@code /laneway} with {@code text} as its argument. */
  public FakeSlackEvents.EventDelivery invokeCommand(String chat, String user, String text) {
    joinConversation(chat);
    return invokeCommandWithoutBot(chat, user, text);
  }

  /** Returns the messages that only {@code user} sees, oldest first. */
  public List<WorkspaceMessage> getEphemeralMessages(String user) {
    return List.copyOf(api.ephemeralMessages.getOrDefault(user, List.of()));
  }

  private String createResponseUrl(String chat, String user) {
    String id = UUID.randomUUID().toString();
    responseTargets.put(id, new ResponseTarget(chat, user, new AtomicInteger()));
    return url() + "/commands/" + id;
  }

  private FakeResponse handleCommandResponse(String id, FakeRequest request) {
    if (!request.header("authorization").isEmpty()
        || !request.json().path("response_type").asText().equals("ephemeral")) {
      violation("a command response has a token or is not ephemeral");
    }
    ResponseTarget target = responseTargets.get(id);
    if (target == null || target.useCount().incrementAndGet() > 5) {
      return FakeResponse.empty(404);
    }
    FakeSlackBlocks.validateBlocks(request.json().path("blocks"));
    api.addEphemeralMessage(
        target.chat(),
        target.user(),
        (ObjectNode) request.json(),
        request.json().path("replace_original").asBoolean());
    return FakeResponse.empty(200);
  }

  /**
   * Presses {@code button} of {@code message}, which may be ephemeral or may have lost its buttons.
   */
  public FakeSlackEvents.EventDelivery pressButton(
      WorkspaceMessage message, SlackButton button, String user) {
    boolean ephemeral = message.ts().isEmpty();
    ObjectNode payload =
        Json.createObject()
            .put("type", "block_actions")
            .put("trigger_id", workspace.allocateTs() + ".trigger")
            .put("response_url", createResponseUrl(message.chat(), user));
    payload.putObject("team").put("id", TEAM);
    payload.putObject("user").put("id", user).put("team_id", TEAM);
    payload.putObject("channel").put("id", message.chat());
    payload
        .putObject("container")
        .put("type", "message")
        .put("channel_id", message.chat())
        .put("is_ephemeral", ephemeral);
    if (!ephemeral) {
      payload.set("message", workspace.getMessage(message.chat(), message.ts()));
    }
    payload
        .putArray("actions")
        .addObject()
        .put("type", "button")
        .put("block_id", button.blockId())
        .put("action_id", button.value())
        .put("value", button.value());
    return events.deliverPayload(payload);
  }

  /** Clicks Slack's own Stop button, which ends the thread's streams but not its status. */
  public FakeSlackEvents.EventDelivery stopSession(String chat, String thread, String user) {
    return events.sendEvent(
        Json.createObject()
            .put("type", "agent_session_stopped")
            .put("channel", chat)
            .put("thread_ts", thread)
            .put("user", user)
            .put("event_ts", workspace.allocateTs())
            .set(
                "streaming_message_ts",
                Json.tree(api.streams.interruptStreams(chat, thread, true))));
  }

  /** Ends the open streams of {@code thread}, as Slack does after a few minutes. */
  public void expireStreams(String chat, String thread) {
    api.streams.interruptStreams(chat, thread, false);
  }

  /** Returns the status of the agent session of {@code thread}, or an empty string. */
  public String getSessionStatus(String thread) {
    return api.sessionStatuses.getOrDefault(thread, "");
  }

  /** Makes every later call to {@code method} fail with the error {@code code}. */
  public void failAlways(String method, String code) {
    permanentErrors.put(method, code);
  }

  /** Returns the number of calls to {@code method} that exceeded its rate limit. */
  public int getRateLimitedCount(String method) {
    return rateLimitedCounts.getOrDefault(method, new AtomicInteger()).get();
  }

  /** Posts {@code message} with any fields, such as {@code blocks}, and sends its events. */
  public PostedMessage postRawMessage(String chat, ObjectNode message) {
    return sendMessageEvents(chat, storeMessage(chat, null, message));
  }

  /** Like {@link #invokeCommand}, but does not add the bot to {@code chat}. */
  public FakeSlackEvents.EventDelivery invokeCommandWithoutBot(
      String chat, String user, String text) {
    return events.deliverPayload(
        Json.createObject()
            .put("command", "/laneway")
            .put("response_url", createResponseUrl(chat, user))
            .put("team_id", TEAM)
            .put("channel_id", chat)
            .put("user_id", user)
            .put("text", text)
            .put("trigger_id", workspace.allocateTs() + ".trigger"));
  }

  /** Creates the conversation {@code chat} if absent, with the bot as a member. */
  public void joinConversation(String chat) {
    workspace.joinConversation(chat);
  }

  public void setUserName(String id, String name) {
    api.userNames.put(id, name);
  }

  /** Returns the bot's messages in {@code chat} with edits applied, oldest first. */
  public List<WorkspaceMessage> getSentMessages(String chat) {
    return workspace.listMessages(chat).stream()
        .filter(message -> message.path("user").asText().equals(BOT_USER))
        .map(message -> WorkspaceMessage.of(chat, message))
        .toList();
  }

  /** Returns the bot's messages in all conversations. */
  public List<WorkspaceMessage> getSentMessages() {
    return workspace.getChatIds().stream().flatMap(chat -> getSentMessages(chat).stream()).toList();
  }

  /** Adds a listener that receives each message that the bot sends, before the HTTP response. */
  public void onSend(Consumer<WorkspaceMessage> listener) {
    api.postListeners.add(listener);
  }

  public WorkspaceMessage getMessage(String chat, String ts) {
    return WorkspaceMessage.of(chat, workspace.getMessage(chat, ts));
  }

  public byte[] getFileContent(String id) {
    return files.handleDownload(id, true).body();
  }

  public String getThreadStatus(String thread) {
    return api.threadStatuses.getOrDefault(thread, "");
  }

  public int getCallCount(String method) {
    return callCounts.getOrDefault(method, new AtomicInteger()).get();
  }

  /** Enqueues {@code fault} for the next call to {@code method}. */
  public void failNext(String method, Fault fault) {
    faults.computeIfAbsent(method, _ -> new ConcurrentLinkedQueue<>()).add(fault);
  }

  public void revokeScope(String scope) {
    scopes.remove(scope);
  }

  public void disableRateLimits() {
    rateLimitsEnforced = false;
  }

  private String storeMessage(String chat, @Nullable String thread, ObjectNode message) {
    joinConversation(chat);
    return workspace.addMessage(chat, thread, message).path("ts").asText();
  }

  @Override
  protected FakeResponse handle(FakeRequest request) throws InterruptedException {
    String[] path = request.path().split("/", 3);
    String token = request.header("authorization").replace("Bearer ", "");
    return switch (path[1]) {
      case "commands" -> handleCommandResponse(path[2], request);
      case "upload" -> files.handleUpload(path[2], request.body());
      case "files" ->
          files.handleDownload(path[2], token.equals(BOT_TOKEN) && scopes.contains("files:read"));
      case "api" -> {
        callCounts.computeIfAbsent(path[2], _ -> new AtomicInteger()).incrementAndGet();
        Fault fault = faults.getOrDefault(path[2], new ArrayDeque<>(0)).poll();
        Supplier<FakeResponse> call = () -> executeCall(path[2], token, request.parseForm());
        yield fault == null ? call.get() : fault.intercept(call);
      }
      default -> FakeResponse.empty(404);
    };
  }

  private FakeResponse executeCall(String method, String token, Map<String, String> form) {
    String chat = form.getOrDefault("channel", "");
    String scope = FakeSlackApi.getRequiredScope(method, chat);
    try {
      WebApiError.require(token.equals(BOT_TOKEN) || token.equals(APP_TOKEN), "invalid_auth");
      WebApiError.require(
          token.equals(APP_TOKEN) == method.equals("apps.connections.open"),
          "not_allowed_token_type");
      if (!scope.isEmpty() && !scopes.contains(scope)) {
        return FakeResponse.ofJson(200, createErrorBody("missing_scope").put("needed", scope));
      }
      WebApiError.require(
          !permanentErrors.containsKey(method), permanentErrors.getOrDefault(method, ""));
      long retryAfterSeconds = rateLimitsEnforced ? rateLimiter.tryAcquire(method, chat) : 0;
      if (retryAfterSeconds > 0) {
        rateLimitedCounts.computeIfAbsent(method, _ -> new AtomicInteger()).incrementAndGet();
        return FakeResponse.ofJson(429, createErrorBody("ratelimited"))
            .withHeader("Retry-After", "" + retryAfterSeconds);
      }
      return FakeResponse.ofJson(200, api.invokeMethod(method, form).put("ok", true))
          .withHeader("x-oauth-scopes", String.join(",", scopes));
    } catch (WebApiError e) {
      return FakeResponse.ofJson(200, createErrorBody(requireNonNull(e.getMessage())));
    }
  }

  private static ObjectNode createErrorBody(String code) {
    return Json.createObject().put("ok", false).put("error", code);
  }

  @Override
  public void close() {
    super.close();
    try {
      events.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
