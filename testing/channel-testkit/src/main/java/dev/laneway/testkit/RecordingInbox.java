package dev.laneway.testkit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Phase;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An inbox that records its calls and deduplicates messages by chat and id. */
public final class RecordingInbox implements Inbox {
  private final Map<List<String>, InboundMessage> messages = new LinkedHashMap<>();
  private final List<String> events = new CopyOnWriteArrayList<>();
  private final Set<String> unlistedGroupIds = ConcurrentHashMap.newKeySet();

  /** Makes {@link #isGroupAllowed} return false for each path that contains {@code id}. */
  public void unlistGroup(String id) {
    unlistedGroupIds.add(id);
  }

  @Override
  public boolean isGroupAllowed(List<String> path) {
    return path.stream().noneMatch(unlistedGroupIds::contains);
  }

  /** Returns the distinct messages, in order of arrival. */
  public synchronized List<InboundMessage> messages() {
    return List.copyOf(messages.values());
  }

  /**
   * Returns the other calls, as {@code edit <chat> <id> <text>}, {@code delete <chat> <id>}, {@code
   * moved <old> <new>} and {@code failed <id> <reason>}.
   */
  public List<String> events() {
    return List.copyOf(events);
  }

  @Override
  public synchronized CompletableFuture<Receipt> receive(InboundMessage message) {
    boolean isNew =
        messages.putIfAbsent(List.of(message.address().chat(), message.id()), message) == null;
    MessageStatus status =
        new MessageStatus(
            messages.size(),
            "test",
            "test",
            message.id(),
            message.sender().id(),
            message.sender().name(),
            message.text(),
            Instant.EPOCH,
            "steer",
            Phase.QUEUED,
            null,
            "",
            "");
    return completedFuture(isNew ? new Receipt.Recorded(status) : new Receipt.Duplicate(status));
  }

  @Override
  public CompletableFuture<Boolean> edit(String chat, String messageId, String text) {
    return recordEvent("edit", chat, messageId, text).thenApply(_ -> true);
  }

  @Override
  public CompletableFuture<Boolean> delete(String chat, String messageId) {
    return recordEvent("delete", chat, messageId).thenApply(_ -> true);
  }

  @Override
  public CompletableFuture<Void> chatMoved(String oldChat, String newChat) {
    return recordEvent("moved", oldChat, newChat);
  }

  @Override
  public CompletableFuture<Void> deliveryFailed(String sentMessageId, String reason) {
    return recordEvent("failed", sentMessageId, reason);
  }

  private CompletableFuture<Void> recordEvent(String... fields) {
    events.add(String.join(" ", fields));
    return CompletableFuture.allOf();
  }
}
