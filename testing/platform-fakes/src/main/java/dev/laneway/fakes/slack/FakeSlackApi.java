package dev.laneway.fakes.slack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements the Web API methods. The caller checks the token, scope and rate limit first. */
final class FakeSlackApi {
  private static final int MAX_TEXT_LENGTH = 4000;

  /** Less than the limit that a client requests, because Slack may return partial pages. */
  private static final int MAX_PAGE_SIZE = 100;

  private static final Pattern MENTION = Pattern.compile("<[!@][^>]*>");

  final Map<String, String> userNames = new ConcurrentHashMap<>();
  final Map<String, String> threadStatuses = new ConcurrentHashMap<>();
  final List<Consumer<FakeSlack.WorkspaceMessage>> postListeners = new CopyOnWriteArrayList<>();

  final Map<String, String> sessionStatuses = new ConcurrentHashMap<>();
  final Map<String, List<FakeSlack.WorkspaceMessage>> ephemeralMessages = new ConcurrentHashMap<>();
  final FakeSlackStreams streams;
  private final FakeSlackWorkspace workspace;
  private final FakeSlackFiles files;
  private final FakeSlackEvents events;
  private final Consumer<String> violationListener;

  FakeSlackApi(
      FakeSlackWorkspace workspace,
      FakeSlackFiles files,
      FakeSlackEvents events,
      Consumer<String> violationListener) {
    this.workspace = workspace;
    this.streams = new FakeSlackStreams(workspace, violationListener);
    this.files = files;
    this.events = events;
    this.violationListener = violationListener;
  }

  /** Returns the OAuth scope that {@code method} requires, or an empty string if none. */
  static String getRequiredScope(String method, String chat) {
    return switch (method) {
      case "chat.postMessage",
          "chat.update",
          "chat.delete",
          "chat.postEphemeral",
          "chat.startStream",
          "chat.appendStream",
          "chat.stopStream",
          "assistant.threads.setStatus" ->
          "chat:write";
      case "conversations.history", "conversations.replies" ->
          chat.startsWith("D") ? "im:history" : "channels:history";
      case "reactions.add", "reactions.remove" -> "reactions:write";
      case "files.getUploadURLExternal", "files.completeUploadExternal" -> "files:write";
      case "files.info" -> "files:read";
      // Only an app with the Agents feature, which adds this scope, has sessions.
      case "agents.sessions.setStatus" -> "assistant:write";
      case "users.info" -> "users:read";
      case "users.conversations" -> "im:read";
      default -> "";
    };
  }

  ObjectNode invokeMethod(String method, Map<String, String> form) {
    return switch (method) {
      case "auth.test" ->
          createBotMessage()
              .put("user", "laneway")
              .put("user_id", FakeSlack.BOT_USER)
              .put("team", "Example")
              .put("team_id", FakeSlack.TEAM);
      case "apps.connections.open" -> Json.createObject().put("url", events.createSocketUrl());
      case "chat.postMessage" -> postMessage(form);
      case "chat.update" -> updateMessage(form);
      case "chat.delete" -> deleteMessage(form);
      case "chat.postEphemeral" -> {
        String chat = requireParameter(form, "channel");
        WebApiError.require(workspace.getChatIds().contains(chat), "channel_not_found");
        addEphemeralMessage(chat, requireParameter(form, "user"), createContent(form), false);
        yield Json.createObject();
      }
      case "chat.startStream" -> startStream(form);
      case "chat.appendStream" -> continueStream(form, false);
      case "chat.stopStream" -> continueStream(form, true);
      case "agents.sessions.setStatus" -> {
        requireParameter(form, "channel_id");
        WebApiError.require(
            requireParameter(form, "status").matches("processing|active|suspended|closed"),
            "invalid_status");
        sessionStatuses.put(requireParameter(form, "thread_ts"), requireParameter(form, "status"));
        yield Json.createObject();
      }
      case "conversations.history" -> getHistory(form);
      case "conversations.replies" -> getReplies(form);
      case "users.conversations" ->
          createPage(
              "channels",
              workspace.getChatIds().stream().map(id -> Json.createObject().put("id", id)).toList(),
              form);
      case "users.info" -> getUserInfo(requireParameter(form, "user"));
      case "reactions.add" -> updateReaction(form, true);
      case "reactions.remove" -> updateReaction(form, false);
      case "assistant.threads.setStatus" -> {
        threadStatuses.put(requireParameter(form, "thread_ts"), requireParameter(form, "status"));
        yield Json.createObject();
      }
      case "files.info" ->
          Json.createObject().set("file", files.getFileInfo(requireParameter(form, "file")));
      case "files.getUploadURLExternal" ->
          files.reserveUpload(
              requireParameter(form, "filename"),
              Integer.parseInt(requireParameter(form, "length")));
      case "files.completeUploadExternal" -> completeUpload(form);
      default -> {
        violationListener.accept("unknown method " + method);
        throw new WebApiError("unknown_method");
      }
    };
  }

  private ObjectNode startStream(Map<String, String> form) {
    ObjectNode message = streams.initializeStream(createBotMessage(), form);
    String thread = requireParameter(form, "thread_ts");
    String ts = getTs(publishMessage(requireParameter(form, "channel"), thread, message));
    streams.recordMode(ts, form);
    sessionStatuses.put(thread, "processing");
    return Json.createObject().put("ts", ts);
  }

  private ObjectNode continueStream(Map<String, String> form, boolean stop) {
    ObjectNode message =
        streams.continueStream(
            requireParameter(form, "channel"),
            requireBotMessageTs(form, "message_not_owned_by_app"),
            form,
            stop);
    if (stop) {
      sessionStatuses.put(
          message.path("thread_ts").asText(), form.getOrDefault("session_status", "active"));
    }
    return Json.createObject();
  }

  /**
   * Adds a message that only {@code user} sees, in place of the latest one if {@code replace} is
   * true.
   */
  void addEphemeralMessage(String chat, String user, ObjectNode content, boolean replace) {
    List<FakeSlack.WorkspaceMessage> messages =
        ephemeralMessages.computeIfAbsent(user, _ -> new CopyOnWriteArrayList<>());
    if (replace) {
      messages.removeLast();
    }
    messages.add(FakeSlack.WorkspaceMessage.of(chat, content));
  }

  private ObjectNode createContent(Map<String, String> form) {
    ObjectNode message = createBotMessage().put("text", validateText(form));
    return form.containsKey("blocks")
        ? message.set("blocks", FakeSlackBlocks.validateBlocks(Json.parse(form.get("blocks"))))
        : message;
  }

  private ObjectNode postMessage(Map<String, String> form) {
    String text = validateText(form);
    if (text.length() > MAX_TEXT_LENGTH) {
      violationListener.accept("Slack would split a post of " + text.length() + " characters");
    }
    if (!isFalse(form.get("unfurl_links")) || !isFalse(form.get("unfurl_media"))) {
      violationListener.accept("unfurl_links and unfurl_media must be false");
    }
    ObjectNode message = createContent(form);
    if (form.containsKey("metadata")) {
      JsonNode metadata = Json.parse(form.get("metadata"));
      WebApiError.require(
          metadata.path("event_type").isTextual() && metadata.path("event_payload").isObject(),
          "invalid_metadata_schema");
      message.set("metadata", metadata);
    }
    String chat = requireParameter(form, "channel");
    ObjectNode posted = publishMessage(chat, form.get("thread_ts"), message);
    return Json.createObject()
        .put("channel", chat)
        .put("ts", posted.path("ts").asText())
        .set("message", posted);
  }

  private ObjectNode completeUpload(Map<String, String> form) {
    ObjectNode message = createBotMessage().put("text", "").put("subtype", "file_share");
    ArrayNode sharedFiles = message.putArray("files");
    Json.parse(requireParameter(form, "files"))
        .forEach(file -> sharedFiles.add(files.getFileInfo(file.path("id").asText())));
    publishMessage(requireParameter(form, "channel_id"), form.get("thread_ts"), message);
    return Json.createObject().set("files", sharedFiles);
  }

  /** Stores a bot message and sends its event; Slack also delivers an app's own messages to it. */
  private ObjectNode publishMessage(String chat, @Nullable String thread, ObjectNode message) {
    WebApiError.require(thread == null || thread.matches("\\d+\\.\\d+"), "invalid_thread_ts");
    ObjectNode posted = workspace.addMessage(chat, thread, message);
    postListeners.forEach(listener -> listener.accept(FakeSlack.WorkspaceMessage.of(chat, posted)));
    events.sendEvent(createMessageEvent(chat, posted));
    return posted;
  }

  private ObjectNode updateMessage(Map<String, String> form) {
    String text = validateText(form);
    WebApiError.require(
        text.getBytes(StandardCharsets.UTF_8).length <= MAX_TEXT_LENGTH, "msg_too_long");
    String chat = requireParameter(form, "channel");
    String ts = requireBotMessageTs(form, "cant_update_message");
    requireNotStreaming(chat, ts);
    workspace.updateMessage(
        chat,
        ts,
        message -> {
          for (String field : List.of("blocks", "metadata")) {
            if (form.containsKey(field)) {
              message.set(field, Json.parse(form.get(field)));
            }
          }
          message.remove("tasks");
        });
    applyEdit(chat, ts, text);
    return Json.createObject();
  }

  private void requireNotStreaming(String chat, String ts) {
    WebApiError.require(
        !FakeSlackStreams.isStreaming(workspace.getMessage(chat, ts)), "streaming_state_conflict");
  }

  private ObjectNode deleteMessage(Map<String, String> form) {
    requireNotStreaming(requireParameter(form, "channel"), requireParameter(form, "ts"));
    applyDeletion(
        requireParameter(form, "channel"), requireBotMessageTs(form, "cant_delete_message"));
    return Json.createObject();
  }

  FakeSlackEvents.EventDelivery applyEdit(String chat, String ts, String text) {
    ObjectNode event = createChangeEvent(chat, "message_changed", workspace.getMessage(chat, ts));
    return events.sendEvent(
        event.set(
            "message",
            workspace.updateMessage(chat, ts, candidate -> candidate.put("text", text))));
  }

  FakeSlackEvents.EventDelivery applyDeletion(String chat, String ts) {
    return events.sendEvent(
        createChangeEvent(chat, "message_deleted", workspace.removeMessage(chat, ts))
            .put("deleted_ts", ts));
  }

  private ObjectNode createChangeEvent(String chat, String subtype, ObjectNode previous) {
    ObjectNode event =
        Json.createObject().put("subtype", subtype).put("ts", workspace.allocateTs());
    return createMessageEvent(chat, event.put("hidden", true).set("previous_message", previous));
  }

  static ObjectNode createMessageEvent(String chat, ObjectNode message) {
    return message
        .deepCopy()
        .put("type", "message")
        .put("channel", chat)
        .put("channel_type", chat.startsWith("D") ? "im" : "channel");
  }

  private ObjectNode getHistory(Map<String, String> form) {
    List<ObjectNode> topLevel =
        streamMessages(form).filter(message -> !FakeSlackWorkspace.isReply(message)).toList();
    return createPage("messages", topLevel.reversed(), form);
  }

  private ObjectNode getReplies(Map<String, String> form) {
    String root = requireParameter(form, "ts");
    WebApiError.require(
        workspace.listMessages(requireParameter(form, "channel")).stream()
            .anyMatch(message -> message.path("ts").asText().equals(root)),
        "thread_not_found");
    return createPage(
        "messages",
        streamMessages(form)
            .filter(message -> message.path("thread_ts").asText(getTs(message)).equals(root))
            .toList(),
        form);
  }

  /**
   * Streams the messages after {@code oldest}. A thread's root is included regardless of {@code
   * oldest}.
   */
  private Stream<ObjectNode> streamMessages(Map<String, String> form) {
    BigDecimal oldest = new BigDecimal(form.getOrDefault("oldest", "0"));
    boolean withMetadata = !isFalse(form.getOrDefault("include_all_metadata", "0"));
    return workspace.listMessages(requireParameter(form, "channel")).stream()
        .filter(candidate ->
            new BigDecimal(getTs(candidate)).compareTo(oldest) > 0
                || getTs(candidate).equals(form.get("ts")))
        .map(message -> withMetadata ? message : message.<ObjectNode>without("metadata"));
  }

  private static ObjectNode createPage(
      String field, List<ObjectNode> items, Map<String, String> form) {
    int fromIndex = Integer.parseInt(form.getOrDefault("cursor", "0"));
    int size = Math.min(MAX_PAGE_SIZE, Integer.parseInt(form.getOrDefault("limit", "100")));
    int toIndex = Math.min(items.size(), fromIndex + size);
    ObjectNode page = Json.createObject().put("has_more", toIndex < items.size());
    page.putArray(field).addAll(items.subList(fromIndex, toIndex));
    page.putObject("response_metadata")
        .put("next_cursor", toIndex < items.size() ? "" + toIndex : "");
    return page;
  }

  private ObjectNode getUserInfo(String id) {
    ObjectNode response = Json.createObject();
    response
        .putObject("user")
        .put("id", id)
        .putObject("profile")
        .put("display_name", "")
        .put("real_name", userNames.getOrDefault(id, "Person " + id));
    return response;
  }

  private ObjectNode updateReaction(Map<String, String> form, boolean add) {
    String emoji = requireParameter(form, "name");
    workspace.updateMessage(
        requireParameter(form, "channel"),
        requireParameter(form, "timestamp"),
        message -> {
          ArrayNode reactions = message.withArrayProperty("reactions");
          boolean present = reactions.findValuesAsText("name").contains(emoji);
          WebApiError.require(present != add, add ? "already_reacted" : "no_reaction");
          if (add) {
            reactions.addObject().put("name", emoji);
          } else {
            reactions.remove(reactions.findValuesAsText("name").indexOf(emoji));
          }
        });
    return Json.createObject();
  }

  private String validateText(Map<String, String> form) {
    String text = form.getOrDefault("text", "");
    WebApiError.require(!text.isBlank(), "no_text");
    if (MENTION.matcher(text).find()
        || !isFalse(form.getOrDefault("link_names", "0"))
        || !"none".equals(form.get("parse"))) {
      violationListener.accept("text could notify users: " + text);
    }
    return text;
  }

  private String requireBotMessageTs(Map<String, String> form, String errorCode) {
    String ts = requireParameter(form, "ts");
    JsonNode author = workspace.getMessage(requireParameter(form, "channel"), ts).path("user");
    WebApiError.require(author.asText().equals(FakeSlack.BOT_USER), errorCode);
    return ts;
  }

  private String requireParameter(Map<String, String> form, String name) {
    String value = form.get(name);
    if (value == null) {
      violationListener.accept("missing parameter " + name);
      throw new WebApiError("invalid_arguments");
    }
    return value;
  }

  private static ObjectNode createBotMessage() {
    return Json.createObject().put("user", FakeSlack.BOT_USER).put("bot_id", FakeSlack.BOT_ID);
  }

  private static String getTs(JsonNode message) {
    return message.path("ts").asText();
  }

  private static boolean isFalse(@Nullable String flag) {
    return "0".equals(flag) || "false".equals(flag);
  }
}
