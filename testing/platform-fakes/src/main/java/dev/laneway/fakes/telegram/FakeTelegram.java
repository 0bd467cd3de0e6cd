package dev.laneway.fakes.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A fake Bot API server on loopback that enforces Telegram's offsets, limits and errors. Build a
 * user's message with {@link #createMessage}, pass it to {@link #deliverMessage}, and read the
 * bot's replies from {@link #chats}.
 */
public final class FakeTelegram extends LoopbackServer {
  public static final long BOT_ID = 1000;
  public static final String TOKEN = BOT_ID + ":fake-token";
  public static final String USERNAME = "laneway_bot";

  private static final Pattern ROUTE = Pattern.compile(".*?(/file)?/bot([^/]*)/(.+)");
  private static final int MAX_DOWNLOAD_BYTES = 20_000_000;

  /** A subset of the emoji that Telegram permits as bot reactions. */
  private static final Set<String> REACTIONS = Set.of("👍", "👌", "👀", "✍", "🤔", "⚡");

  /**
   * A recorded Bot API request.
   *
   * @param method the method name in lower case, because Telegram matches it case-insensitively
   */
  public record Call(String method, JsonNode parameters) {}

  /** Replaces the default handling of one call. */
  @FunctionalInterface
  public interface Fault {
    /**
     * Returns the response to send.
     *
     * @param execution executes the call and returns its default response
     */
    FakeResponse intercept(Supplier<FakeResponse> execution) throws InterruptedException;
  }

  private final FakeTelegramUpdateQueue updates = new FakeTelegramUpdateQueue();
  private final FakeTelegramChats chats = new FakeTelegramChats();
  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  private final Map<String, Queue<Fault>> faults = new ConcurrentHashMap<>();
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private volatile Consumer<SentTelegramMessage> sendListener = _ -> {};
  private final Set<String> unavailableFileIds = ConcurrentHashMap.newKeySet();
  private final Set<String> unansweredQueryIds = ConcurrentHashMap.newKeySet();
  private volatile ObjectNode webhookError = Json.createObject();
  private volatile JsonNode webhook = Json.createObject();

  /**
   * Builds a message from {@code user}. A positive {@code chat} is a private chat; a negative one
   * is a group.
   */
  public ObjectNode createMessage(long chat, long user, String text) {
    return FakeTelegramChats.createMessage(chats.allocateMessageId(), chat, createUser(user))
        .put("text", text);
  }

  private static JsonNode createUser(long user) {
    return Json.createObject()
        .put("id", user)
        .put("is_bot", false)
        .put("first_name", "User" + user);
  }

  /**
   * Builds a forum topic message. As in Telegram, it is a reply to the topic's creation message.
   */
  public ObjectNode createTopicMessage(long chat, int topic, long user, String text) {
    ObjectNode message =
        createMessage(chat, user, text)
            .put("message_thread_id", topic)
            .put("is_topic_message", true);
    message.withObjectProperty("chat").put("is_forum", true);
    ObjectNode topicCreatedMessage = FakeTelegramChats.createMessage(topic, chat, createBotUser());
    topicCreatedMessage.putObject("forum_topic_created").put("name", "Topic " + topic);
    message.set("reply_to_message", topicCreatedMessage);
    return message;
  }

  /** Enqueues a {@code message} update and returns its update id. */
  public int deliverMessage(JsonNode message) {
    chats.registerChat(message);
    return updates.add("message", message);
  }

  public int deliverEdit(JsonNode message) {
    return updates.add("edited_message", message);
  }

  /** Enqueues the {@code callback_query} of a press on a button of {@code message}. */
  public int pressButton(SentTelegramMessage message, long user, String callbackData) {
    String queryId = "query" + chats.allocateMessageId();
    unansweredQueryIds.add(queryId);
    chats.registerChat(toJson(message));
    ObjectNode query =
        Json.createObject().put("id", queryId).put("chat_instance", "1").put("data", callbackData);
    query.set("from", createUser(user));
    return updates.add("callback_query", query.set("message", toJson(message)));
  }

  public Set<String> getUnansweredQueryIds() {
    return Set.copyOf(unansweredQueryIds);
  }

  /** Records a failed webhook delivery. As in Telegram, a later success does not clear it. */
  public void recordWebhookError(Instant time, String message) {
    webhookError =
        Json.createObject()
            .put("last_error_date", time.getEpochSecond())
            .put("last_error_message", message);
  }

  /** Executes the next call of {@code method}, then fails it as a restarting server does. */
  public void restartDuringNext(String method) {
    failNext(
        method,
        execution -> {
          var _ = execution.get();
          return new BotApiError(500, "Internal Server Error: restart").toResponse();
        });
  }

  public void addFile(String fileId, byte[] content) {
    files.put(fileId, content);
  }

  /** Fails the next {@code getFile} of {@code fileId} as Telegram does after a transient error. */
  public void failNextDownload(String fileId) {
    unavailableFileIds.add(fileId);
  }

  public FakeTelegramChats getChats() {
    return chats;
  }

  /** Sets the listener that receives each message that the bot sends. */
  public void onSend(Consumer<SentTelegramMessage> listener) {
    sendListener = listener;
  }

  public List<JsonNode> getUnconfirmedUpdates() {
    return updates.getUnconfirmedUpdates();
  }

  /**
   * Continues update ids at {@code lastId + 1}. Telegram resets the sequence after a week without
   * updates.
   */
  public void resetUpdateIds(int lastId) {
    updates.resetIds(lastId);
  }

  public int getOpenPollCount() {
    return updates.getOpenPollCount();
  }

  /** Closes the connection of every pending {@code getUpdates} request. */
  public void abortPolls() {
    updates.abortPolls();
  }

  /** Returns the parameters of each recorded call to {@code method}. */
  public List<JsonNode> getCalls(String method) {
    return calls.stream()
        .filter(call -> call.method().equalsIgnoreCase(method))
        .map(Call::parameters)
        .toList();
  }

  /** Enqueues {@code fault} for {@code method}. Each call consumes one fault, in FIFO order. */
  public void failNext(String method, Fault fault) {
    faults
        .computeIfAbsent(method.toLowerCase(Locale.ROOT), _ -> new ConcurrentLinkedQueue<>())
        .add(fault);
  }

  public void failNext(String method, BotApiError error) {
    failNext(method, _ -> error.toResponse());
  }

  /** Registers a webhook at {@code url}, simulating another client with the same token. */
  public void setWebhook(String url) {
    webhook = Json.createObject().put("url", url);
  }

  /** Returns the bot's {@code User} object. */
  public static ObjectNode createBotUser() {
    return Json.createObject()
        .put("id", BOT_ID)
        .put("is_bot", true)
        .put("first_name", "Laneway")
        .put("username", USERNAME)
        .put("can_read_all_group_messages", true);
  }

  /** Returns a 200 response with {@code ok: true} and {@code result}. */
  public static FakeResponse createOkResponse(Object result) {
    return FakeResponse.ofJson(
        200, Json.createObject().put("ok", true).set("result", Json.tree(result)));
  }

  @Override
  protected FakeResponse handle(FakeRequest request) throws InterruptedException {
    Matcher route = ROUTE.matcher(request.path());
    if (!route.matches() || !route.group(2).matches("\\d+:[\\w-]+")) {
      return new BotApiError(404, "Not Found").toResponse();
    }
    if (!route.group(2).equals(TOKEN)) {
      return new BotApiError(401, "Unauthorized").toResponse();
    }
    if (route.group(1) != null) {
      byte[] file = files.get(route.group(3).replaceFirst("^documents/", ""));
      return file == null
          ? new BotApiError(404, "Not Found").toResponse()
          : FakeResponse.ofBytes(200, "application/octet-stream", file);
    }
    Call call = new Call(route.group(3).toLowerCase(Locale.ROOT), parseParameters(request));
    calls.add(call);
    Queue<Fault> pendingFaults = faults.get(call.method());
    Fault fault = pendingFaults == null ? null : pendingFaults.poll();
    return fault == null
        ? executeCall(call, request)
        : fault.intercept(() -> executeCall(call, request));
  }

  private static JsonNode parseParameters(FakeRequest request) {
    if (!request.isMultipart()) {
      return request.json();
    }
    ObjectNode fields = Json.createObject();
    request.query().forEach(fields::put);
    request
        .parseMultipart()
        .forEach((name, part) -> {
          if (part.fileName() == null) {
            boolean isJson = name.equals("reply_parameters") || name.equals("allowed_updates");
            fields.set(name, isJson ? Json.parse(part.text()) : fields.textNode(part.text()));
          }
        });
    return fields;
  }

  private FakeResponse executeCall(Call call, FakeRequest request) {
    try {
      return call.method().equals("getupdates")
          ? pollUpdates(call.parameters())
          : createOkResponse(invokeMethod(call, request));
    } catch (BotApiError error) {
      return error.toResponse();
    } catch (InterruptedException e) {
      return FakeResponse.HANG_UP;
    }
  }

  private FakeResponse pollUpdates(JsonNode parameters) throws BotApiError, InterruptedException {
    if (webhook.has("url")) {
      throw new BotApiError(
          409,
          "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to"
              + " delete the webhook first");
    }
    if (parameters.path("offset").asInt() < 0) {
      violation("a negative offset discards pending updates");
    }
    return updates
        .poll(parameters)
        .map(FakeTelegram::createOkResponse)
        .orElse(FakeResponse.HANG_UP);
  }

  private Object invokeMethod(Call call, FakeRequest request) throws BotApiError {
    JsonNode parameters = call.parameters();
    if (parameters.path("drop_pending_updates").asBoolean()) {
      violation(call.method() + " sets drop_pending_updates");
    }
    if (parameters.has("text")
        && !call.method().equals("sendmessagedraft")
        && !parameters.path("link_preview_options").path("is_disabled").asBoolean()) {
      violation(call.method() + " does not disable link previews");
    }
    return switch (call.method()) {
      case "getme" -> createBotUser();
      case "getwebhookinfo" ->
          webhookError
              .deepCopy()
              .put("url", webhook.path("url").asText())
              .put("pending_update_count", updates.getUnconfirmedUpdates().size());
      case "getfile" -> getFile(parameters.path("file_id").asText());
      case "sendmessage", "sendrichmessage" ->
          publishSentMessage(chats.sendMessage(parameters, null));
      case "sendphoto" ->
          publishSentMessage(
              chats.sendMessage(parameters, readUpload(request, parameters, "photo")));
      case "senddocument" ->
          publishSentMessage(
              chats.sendMessage(parameters, readUpload(request, parameters, "document")));
      case "editmessagereplymarkup" -> toJson(chats.editKeyboard(parameters));
      case "editmessagetext" -> toJson(chats.editMessage(parameters));
      default -> {
        invokeVoidMethod(call.method(), parameters);
        yield true;
      }
    };
  }

  private void invokeVoidMethod(String method, JsonNode parameters) throws BotApiError {
    switch (method) {
      case "sendmessagedraft", "sendrichmessagedraft" -> chats.updateDraft(parameters);
      case "answercallbackquery" ->
          require(
              unansweredQueryIds.remove(parameters.path("callback_query_id").asText()),
              "query is too old and response timeout expired or query ID is invalid");
      case "deletemessage" -> chats.deleteMessage(parameters);
      case "sendchataction" -> chats.requireChat(parameters);
      case "deletewebhook" -> webhook = Json.createObject();
      case "setwebhook" -> {
        require(
            parameters.path("url").asText().startsWith("https://"),
            "bad webhook: An HTTPS URL must be provided for webhook");
        require(
            parameters.path("secret_token").asText().matches("[\\w-]{0,256}"),
            "secret token contains unallowed characters");
        webhook = parameters;
      }
      case "setmessagereaction" -> {
        chats.requireChat(parameters);
        require(
            REACTIONS.containsAll(parameters.path("reaction").findValuesAsText("emoji")),
            "REACTION_INVALID");
      }
      case "setmycommands" -> {
        for (JsonNode command : parameters.path("commands")) {
          require(
              command.path("command").asText().matches("[a-z0-9_]{1,32}"), "BOT_COMMAND_INVALID");
          require(
              command.path("description").asText().matches("(?s).{1,256}"),
              "command description is invalid");
        }
      }
      default -> {
        violation("unknown method " + method);
        throw new BotApiError(404, "Not Found");
      }
    }
  }

  private JsonNode getFile(String id) throws BotApiError {
    byte[] content = files.get(id);
    if (content == null) {
      throw BotApiError.badRequest("invalid file_id");
    }
    require(!unavailableFileIds.remove(id), "wrong file_id or the file is temporarily unavailable");
    require(content.length <= MAX_DOWNLOAD_BYTES, "file is too big");
    return Json.createObject()
        .put("file_id", id)
        .put("file_unique_id", id)
        .put("file_path", "documents/" + id);
  }

  private static SentTelegramMessage.Upload readUpload(
      FakeRequest request, JsonNode parameters, String field) throws BotApiError {
    FakeRequest.Part part =
        request
            .parseMultipart()
            .get(parameters.path(field).asText(field).replaceFirst("^attach://", ""));
    if (part == null || part.fileName() == null || part.bytes().length == 0) {
      throw BotApiError.badRequest("there is no " + field + " in the request");
    }
    return new SentTelegramMessage.Upload(
        field.equals("photo") ? "" : part.fileName(), part.bytes());
  }

  private JsonNode publishSentMessage(SentTelegramMessage message) {
    sendListener.accept(message);
    return toJson(message);
  }

  /** A reply embeds its original with a subtype that no SDK knows, as a newer Bot API can. */
  private static JsonNode toJson(SentTelegramMessage message) {
    ObjectNode json =
        FakeTelegramChats.createMessage(message.id(), message.chat(), createBotUser())
            .put("text", message.text());
    if (message.topic() != 0) {
      json.put("message_thread_id", message.topic()).put("is_topic_message", true);
    }
    if (message.replyTo() != 0) {
      ObjectNode original =
          FakeTelegramChats.createMessage(message.replyTo(), message.chat(), createUser(1));
      original.putObject("chat_background_set").putObject("type").put("type", "future");
      json.set("reply_to_message", original);
    }
    return json;
  }

  private static void require(boolean condition, String errorDescription) throws BotApiError {
    if (!condition) {
      throw BotApiError.badRequest(errorDescription);
    }
  }
}
