package dev.laneway.fakes.discord;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A fake Discord with one bot in one guild. Configure the bot with {@link #TOKEN} and {@link
 * #getApiRoot}, which also serves the gateway URL. Message history persists across bot restarts.
 *
 * <p>All ids are decimal numbers. Rate limits apply after {@link #enforceRateLimits} is called.
 */
public final class FakeDiscord extends LoopbackServer {
  public static final String TOKEN = "fake-discord-token";
  public static final String BOT = "700000000000000001";
  public static final String BOT_ROLE = "700000000000000002";
  public static final String APPLICATION = "700000000000000003";
  public static final String GUILD = "700000000000000004";

  /** The id of a text channel that the constructor creates. */
  public static final String CHANNEL = "700000000000000005";

  private static final String API_PREFIX = "/api/v10/";
  private static final String SEND_ROUTE = "POST channels/#/messages";

  /** A button. {@code style} is 1 for primary, 2 for secondary and 4 for danger. */
  public record DiscordButton(String customId, String label, int style) {}

  /** A message that the bot sent, with edits applied. */
  public record SentMessage(
      String id,
      String channel,
      String content,
      @Nullable String replyTo,
      FakeRequest.@Nullable Part file,
      List<DiscordButton> buttons) {
    private static final Pattern MARKUP =
        Pattern.compile("```[^\\n]*\\n(.*?)\\n```|\\\\(\\p{Punct})|[*_`]|~~", Pattern.DOTALL);

    /**
     * Approximates the rendered text by removing Markdown delimiters that are neither escaped nor
     * in a code block.
     */
    public String getDisplayText() {
      return MARKUP.matcher(content).replaceAll("$1$2");
    }
  }

  /** A slash command invocation and the future of the bot's response. */
  public record Interaction(String id, CompletableFuture<JsonNode> response) {}

  /** Intercepts one call. An implementation may execute or skip the call, and may block. */
  @FunctionalInterface
  public interface Fault {
    FakeResponse intercept(Supplier<FakeResponse> call) throws InterruptedException;
  }

  private final FakeDiscordState state = new FakeDiscordState();
  private final FakeDiscordGateway gateway =
      new FakeDiscordGateway(state, state::getGuild, this::violation);
  private final FakeDiscordMessages messages = new FakeDiscordMessages(state, gateway);
  private final FakeDiscordApi api = new FakeDiscordApi(state, gateway, messages);
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private final Map<String, Queue<Fault>> faults = new ConcurrentHashMap<>();
  private final Map<String, Integer> callCounts = new ConcurrentHashMap<>();
  private volatile @Nullable FakeDiscordRateLimiter rateLimiter;
  private volatile boolean tokenValid = true;

  public FakeDiscord() {
    state.addChannel(CHANNEL);
  }

  public URI getApiRoot() {
    return url().resolve("/api");
  }

  public FakeDiscordGateway getGateway() {
    return gateway;
  }

  /** Creates the private channel of {@code user} if absent, and returns its id. */
  public String openPrivateChat(String user) {
    return state.addPrivateChannel(user).id;
  }

  public void addChannel(String id) {
    if (!state.hasChannel(id)) {
      gateway.dispatchEvent("CHANNEL_CREATE", state.addChannel(id).toJson());
    }
  }

  public void addThread(String id, String parent) {
    if (!state.hasChannel(id)) {
      gateway.dispatchEvent("THREAD_CREATE", state.addThread(id, parent).toJson());
    }
  }

  /** Archives {@code thread}, which omits it from {@code GUILD_CREATE}. */
  public void archiveThread(String thread) {
    state.getChannel(thread).archived = true;
  }

  /**
   * Revokes the bot's View Channel permission if {@code hidden} is true, and grants it otherwise.
   */
  public void setChannelHidden(String channel, boolean hidden) {
    state.getChannel(channel).hidden = hidden;
  }

  /** Hides {@code channel} and redacts its metadata, including {@code last_message_id}. */
  public void obfuscateChannel(String channel) {
    state.getChannel(channel).obfuscated = true;
    setChannelHidden(channel, true);
  }

  public void deleteChannel(String id) {
    gateway.dispatchEvent("CHANNEL_DELETE", state.getChannel(id).toJson());
    state.removeChannel(id);
  }

  public void grantRoles(String user, String... roles) {
    state.setRoles(user, List.of(roles));
  }

  /**
   * Posts a message as {@code user} and returns its id. Mentions are parsed from {@code content}.
   */
  public String postMessage(String channel, String user, String content) {
    return postMessage(channel, user, content, _ -> {});
  }

  /**
   * Posts a message as {@code user}; {@code customizer} may modify its JSON before it is stored.
   */
  public String postMessage(
      String channel, String user, String content, Consumer<ObjectNode> customizer) {
    return messages.postMessage(channel, user, content, customizer).path("id").asText();
  }

  public String postReply(String channel, String user, String content, String quotedId) {
    return postMessage(
        channel,
        user,
        content,
        message ->
            message.put("type", 19).set("referenced_message", getStoredMessage(channel, quotedId)));
  }

  public String postAttachment(
      String channel, String user, String name, String mediaType, byte[] bytes) {
    String path = "/attachments/" + state.allocateId();
    files.put(path, bytes);
    ObjectNode file =
        Json.createObject()
            .put("id", state.allocateId())
            .put("proxy_url", url() + path)
            .put("filename", name)
            .put("content_type", mediaType)
            .put("size", bytes.length)
            .put("url", url() + path + "?hm=signed");
    return postMessage(channel, user, "", message -> message.withArray("attachments").add(file));
  }

  /** Dispatches a duplicate {@code MESSAGE_CREATE} event, as Discord occasionally does. */
  public void redeliverMessage(String channel, String id) {
    messages.dispatchMessageEvent("MESSAGE_CREATE", getStoredMessage(channel, id));
  }

  public void editMessage(String channel, String id, String content) {
    try {
      messages.replaceContent(channel, id, content);
    } catch (DiscordApiError e) {
      throw new IllegalArgumentException(e);
    }
  }

  public void deleteMessage(String channel, String id) {
    try {
      messages.deleteMessage(channel, id);
    } catch (DiscordApiError e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Invokes the slash command {@code name}. An empty {@code input} omits the option. */
  public Interaction invokeCommand(String channel, String user, String name, String input) {
    ObjectNode data =
        Json.createObject().put("id", state.allocateId()).put("type", 1).put("name", name);
    if (!input.isEmpty()) {
      data.putArray("options").addObject().put("name", "input").put("type", 3).put("value", input);
    }
    return api.interactions.dispatchInteraction(channel, user, data, null);
  }

  /**
   * Presses the button {@code customId} of {@code message}, which may be ephemeral or may have lost
   * it.
   */
  public Interaction pressButton(SentMessage message, String customId, String user) {
    JsonNode source =
        getEphemeralMessages(user).stream()
                .anyMatch(ephemeral -> ephemeral.id().equals(message.id()))
            ? Json.createObject().put("id", message.id()).put("flags", 64)
            : getStoredMessage(message.channel(), message.id());
    return dispatchPress(message.channel(), source, customId, user);
  }

  /**
   * Presses {@code customId} on a public message that the fake need not store, as a stale client
   * can.
   */
  public Interaction pressButton(String channel, String customId, String user) {
    return dispatchPress(
        channel, Json.createObject().put("id", state.allocateId()).put("flags", 0), customId, user);
  }

  private Interaction dispatchPress(
      String channel, JsonNode message, String customId, String user) {
    return api.interactions.dispatchInteraction(
        channel,
        user,
        Json.createObject().put("component_type", 2).put("custom_id", customId),
        message);
  }

  public String getChannelName(String channel) {
    return state.getChannel(channel).name;
  }

  /** Creates the thread {@code id} of {@code parent} with a name and its creator. */
  public void addThread(String id, String parent, String name, String owner) {
    FakeDiscordState.StoredChannel thread = state.addThread(id, parent);
    thread.name = name;
    thread.ownerId = owner;
    gateway.dispatchEvent("THREAD_CREATE", thread.toJson());
  }

  /** Returns the bot's undeleted messages, oldest first. */
  public List<SentMessage> getSentMessages() {
    return messages.getSentMessages();
  }

  /** Sets the listener that receives each message that the bot sends, before the HTTP response. */
  public void onSend(Consumer<SentMessage> listener) {
    messages.onSend(listener);
  }

  /** Returns the bot's reactions, each formatted as the message id, a space and the emoji. */
  public List<String> getReactions() {
    return List.copyOf(api.reactions);
  }

  public JsonNode getRegisteredCommands() {
    return api.commands;
  }

  /** Returns the number of calls to {@code route}, such as {@code POST channels/#/typing}. */
  public int getCallCount(String route) {
    return callCounts.getOrDefault(route, 0);
  }

  /**
   * Enqueues {@code fault} for one call to {@code route}, which has the format of {@link
   * #getCallCount(String)}.
   */
  public void failNext(String route, Fault fault) {
    faults.computeIfAbsent(route, _ -> new ConcurrentLinkedQueue<>()).add(fault);
  }

  public void failNextSend(Fault fault) {
    failNext(SEND_ROUTE, fault);
  }

  public static Fault rateLimit(Duration retryAfter, boolean global) {
    return _ -> FakeDiscordRateLimiter.createRateLimitResponse(retryAfter, global);
  }

  public static Fault error(int status, int code, String message) {
    return _ -> new DiscordApiError(status, code, message).toResponse();
  }

  /** Returns a fault that executes the call and closes the connection without a response. */
  public static Fault lostResponse() {
    return call -> {
      var _ = call.get();
      return FakeResponse.HANG_UP;
    };
  }

  public void enforceRateLimits(InstantSource clock) {
    rateLimiter = new FakeDiscordRateLimiter(clock);
  }

  public void setTokenValid(boolean valid) {
    tokenValid = valid;
  }

  /** Enables or disables the Message Content intent, a Developer Portal setting. */
  public void setContentIntentEnabled(boolean allowed) {
    gateway.contentIntentEnabled = allowed;
    api.contentIntentEnabled = allowed;
  }

  public void setPermissions(long permissionBits) {
    api.permissions = permissionBits;
  }

  /** Sets the bot's daily Identify quota; Identify requests since construction count against it. */
  public void setIdentifyQuota(int count) {
    api.identifyQuota = count;
  }

  @Override
  protected FakeResponse handle(FakeRequest request) throws InterruptedException {
    if (!request.path().startsWith(API_PREFIX)) {
      return serveAttachment(request);
    }
    if (!request.header("user-agent").matches("DiscordBot \\(.+, .+\\).*")) {
      violation("invalid User-Agent: " + request.header("user-agent"));
    }
    if (!tokenValid || !request.header("authorization").equals("Bot " + TOKEN)) {
      return new DiscordApiError(401, 0, "401: Unauthorized").toResponse();
    }
    List<String> path = List.of(request.path().substring(API_PREFIX.length()).split("/", -1));
    String route =
        request.method()
            + " "
            + path.stream()
                .map(part -> part.chars().allMatch(Character::isDigit) ? "#" : part)
                .collect(joining("/"));
    callCounts.merge(route, 1, Integer::sum);
    Supplier<FakeResponse> call = () -> executeCall(route, path, request);
    Queue<Fault> pendingFaults = faults.get(route);
    Fault fault = pendingFaults == null ? null : pendingFaults.poll();
    if (fault != null) {
      return fault.intercept(call);
    }
    FakeDiscordRateLimiter limiter = rateLimiter;
    return limiter == null ? call.get() : limiter.executeWithinLimit(route + path.get(1), call);
  }

  private FakeResponse executeCall(String route, List<String> path, FakeRequest request) {
    try {
      Object body = api.handleRoute(route, path, request);
      return body == null ? FakeResponse.empty(204) : FakeResponse.ofJson(200, body);
    } catch (DiscordApiError e) {
      if (e.isViolation()) {
        violation(route + ": " + e.getMessage());
      }
      return e.toResponse();
    }
  }

  private FakeResponse serveAttachment(FakeRequest request) {
    if (!request.header("authorization").isEmpty()) {
      violation("attachment request includes the bot token: " + request.path());
    }
    byte[] file = files.get(request.path());
    return file == null || !request.query().containsKey("hm")
        ? FakeResponse.empty(404)
        : FakeResponse.ofBytes(200, "application/octet-stream", file);
  }

  private ObjectNode getStoredMessage(String channel, String id) {
    synchronized (state) {
      return requireNonNull(state.getChannel(channel).messages.get(Long.parseLong(id))).deepCopy();
    }
  }

  @Override
  public void close() {
    gateway.close();
    super.close();
  }

  /**
   * Returns the interaction replies that only {@code user} sees, with edits applied, oldest first.
   */
  public List<SentMessage> getEphemeralMessages(String user) {
    return api.interactions.getEphemeralMessages(user);
  }
}
