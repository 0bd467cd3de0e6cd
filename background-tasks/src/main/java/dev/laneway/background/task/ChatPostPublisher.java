package dev.laneway.background.task;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.SessionHandle;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.Conversations.Destination;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.store.api.KeyValueTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.TaskOwner;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Sends a message's answer, or a posted text, to its {@link MessageSource#deliverTo} chat in the
 * transaction of its outcome, and adds it to that chat's history.
 *
 * <p>Only a channel can map a chat to a session. A post therefore joins the session of the chat's
 * earlier messages, if there are any. A reference is also kept until the chat's next turn, whose
 * session receives the post unless it already has.
 */
public final class ChatPostPublisher implements PipelineListener {
  /**
   * Keys are a chat's digest and a message number. Values are the digest of the session that has
   * the post, or empty.
   */
  private static final String SCOPE = "chat-post";

  private static final int MAX_REFERENCES_PER_CHAT = 50;

  private final OutboxControl outbox;
  private final TaskOutputPublisher publisher;

  ChatPostPublisher(OutboxControl outbox, TaskOutputPublisher publisher) {
    this.outbox = outbox;
    this.publisher = publisher;
  }

  @Override
  public void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {
    Destination destination = message.source().deliverTo();
    if (destination != null) {
      // Messages that share an answer have the same destination.
      toPostedEntry(message)
          .or(() ->
              Optional.ofNullable(answer)
                  .filter(_ -> message.state().answerMessageNumber() == message.number()))
          .filter(entry -> !TaskOutputPublisher.isEmpty(entry))
          .ifPresent(entry -> publishEntry(transaction, message, destination, entry));
    }
  }

  private void publishEntry(
      Transaction transaction,
      StoredMessage message,
      Destination destination,
      Entry.Assistant entry) {
    var account = new AccountId(destination.channel(), destination.account());
    var address = new Address(destination.chat(), destination.thread());
    MessageSource recipient = TaskOwner.ofOperator(message.sessionKey(), account, address).source();
    outbox.send(
        transaction,
        new DeliveryTarget(message.sessionKey(), message.number(), recipient, false),
        entry.text(),
        entry.files());

    Optional<String> chatSession =
        transaction.tables().messages().findSessionOfChat(account, address);
    chatSession
        .filter(key -> !key.equals(message.sessionKey()))
        .ifPresent(key -> publisher.addHistoryEntry(transaction, key, message.sessionKey(), entry));

    KeyValueTable references = transaction.tables().keyValues();
    String prefix = formatKeyPrefix(recipient);
    references.put(
        SCOPE,
        prefix + String.format(Locale.ROOT, "%019d", message.number()),
        chatSession.map(ChatPostPublisher::computeDigest).orElse(""));
    Set<String> keys = references.listWithPrefix(SCOPE, prefix).keySet();
    keys.stream()
        .limit(Math.max(0, keys.size() - MAX_REFERENCES_PER_CHAT))
        .forEach(key -> references.remove(SCOPE, key));
  }

  @Override
  public void onTurnStarting(
      Transaction transaction, SessionHandle session, StoredMessage message) {
    MessageSource source = message.source();
    if (!hasPlatformChat(source)) {
      return;
    }
    String prefix = formatKeyPrefix(source);
    Map<String, String> references = transaction.tables().keyValues().listWithPrefix(SCOPE, prefix);
    references.forEach((key, sessionDigest) -> {
      Optional<StoredMessage> post =
          transaction.tables().messages().find(Long.parseLong(key.substring(prefix.length())));
      Optional<Destination> destination =
          post.map(found -> found.source().deliverTo())
              .filter(found -> found.chat().equals(source.address().chat()));
      if (destination.isPresent()) {
        String thread = destination.get().thread();
        // On some platforms, every turn of a chat starts a thread.
        if (!Objects.equals(thread, source.address().thread())
            && !(thread == null && sessionDigest.isEmpty())) {
          return;
        }
        if (!sessionDigest.equals(computeDigest(session.key()))) {
          copyPost(transaction, post.orElseThrow(), session.key());
        }
      }
      transaction.tables().keyValues().remove(SCOPE, key);
    });
    if (!references.isEmpty()) {
      TaskOutputPublisher.flushSession(transaction, session);
    }
  }

  private static void copyPost(Transaction transaction, StoredMessage post, String sessionKey) {
    if (!post.sessionKey().equals(sessionKey)) {
      toPostedEntry(post)
          .or(() -> transaction.tables().findAnswer(post))
          .ifPresent(entry ->
              TaskOutputPublisher.storePendingEntry(
                  transaction, sessionKey, post.sessionKey(), entry));
    }
  }

  private static Optional<Entry.Assistant> toPostedEntry(StoredMessage message) {
    OutcomeRecord outcome = message.state().outcome();
    return message.source().account().equals(AccountId.POSTS)
            && outcome != null
            && outcome.outcome() == Outcome.HANDLED
        ? Optional.of(new Entry.Assistant("", message.content().text(), List.of(), List.of()))
        : Optional.empty();
  }

  @Override
  public void prefetchTurn(Transaction transaction, MessageSource source) {
    if (hasPlatformChat(source)) {
      transaction.tables().keyValues().prefetchWithPrefix(SCOPE, formatKeyPrefix(source));
    }
  }

  /** Returns false for a message in a client-selected session. */
  private static boolean hasPlatformChat(MessageSource source) {
    return !source.accessAttributes().isEmpty();
  }

  private static String formatKeyPrefix(MessageSource source) {
    return computeDigest(source.account() + "/" + source.address().chat()) + "/";
  }

  /** Keeps platform ids out of a table that erasure does not cover. */
  private static String computeDigest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
  }
}
