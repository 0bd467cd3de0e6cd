package dev.laneway.fakes.slack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores conversations and their messages. Accessors return copies. */
final class FakeSlackWorkspace {
  private final Map<String, NavigableMap<BigDecimal, ObjectNode>> messagesByChat =
      new LinkedHashMap<>();
  private final InstantSource clock;
  private long lastMicros;

  FakeSlackWorkspace(InstantSource clock) {
    this.clock = clock;
  }

  synchronized String allocateTs() {
    lastMicros = Math.max(lastMicros + 1, clock.millis() * 1000);
    return BigDecimal.valueOf(lastMicros, 6).toPlainString();
  }

  synchronized void joinConversation(String chat) {
    messagesByChat.putIfAbsent(chat, new TreeMap<>());
  }

  synchronized List<String> getChatIds() {
    return List.copyOf(messagesByChat.keySet());
  }

  synchronized ObjectNode addMessage(String chat, @Nullable String thread, ObjectNode message) {
    var messages = requireConversation(chat);
    String ts = allocateTs();
    message.put("type", "message").put("ts", ts);
    if (thread != null) {
      message.put("thread_ts", thread);
      ObjectNode root = messages.get(new BigDecimal(thread));
      if (root != null) {
        message.set("parent_user_id", root.get("user"));
        root.put("thread_ts", thread)
            .put("latest_reply", ts)
            .put("reply_count", root.path("reply_count").asInt() + 1);
      }
    }
    messages.put(new BigDecimal(ts), message);
    return message.deepCopy();
  }

  synchronized ObjectNode getMessage(String chat, String ts) {
    return requireMessage(chat, ts).deepCopy();
  }

  synchronized ObjectNode updateMessage(String chat, String ts, Consumer<ObjectNode> mutator) {
    mutator.accept(requireMessage(chat, ts));
    return getMessage(chat, ts);
  }

  synchronized ObjectNode removeMessage(String chat, String ts) {
    ObjectNode message = requireMessage(chat, ts);
    requireConversation(chat).remove(new BigDecimal(ts));
    return message;
  }

  /** Returns the messages of {@code chat}, including thread replies, oldest first. */
  synchronized List<ObjectNode> listMessages(String chat) {
    return requireConversation(chat).values().stream().map(ObjectNode::deepCopy).toList();
  }

  static boolean isReply(JsonNode message) {
    return message.has("thread_ts") && !message.path("thread_ts").equals(message.path("ts"));
  }

  private ObjectNode requireMessage(String chat, String ts) {
    ObjectNode message =
        ts.matches("\\d+\\.\\d+") ? requireConversation(chat).get(new BigDecimal(ts)) : null;
    if (message == null) {
      throw new WebApiError("message_not_found");
    }
    return message;
  }

  private NavigableMap<BigDecimal, ObjectNode> requireConversation(String chat) {
    var messages = messagesByChat.get(chat);
    if (messages == null) {
      throw new WebApiError("channel_not_found");
    }
    return messages;
  }
}
