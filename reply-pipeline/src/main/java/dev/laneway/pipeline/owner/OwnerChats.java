package dev.laneway.pipeline.owner;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.plugin.channel.InteractionIds;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Tracks each owner's latest private message, because a bot can only write to an existing chat. */
public final class OwnerChats {
  private static final String SCOPE = "owner-chat";

  private OwnerChats() {}

  /** Records {@code message} if an owner sent it in a private chat. */
  public static void recordChat(Transaction transaction, StoredMessage message) {
    MessageSource source = message.source();
    if (source.role() == Role.OWNER
        && !source.isGroup()
        && canReplaceRecordedChat(transaction.tables(), source)) {
      transaction
          .tables()
          .keyValues()
          .put(SCOPE, source.senderId(), Long.toString(message.number()));
    }
  }

  /**
   * A slash command does not replace an ordinary message, because it can come from a private chat
   * between two users, in which the bot cannot post.
   */
  private static boolean canReplaceRecordedChat(Tables tables, MessageSource source) {
    return !isInteraction(source)
        || tables
            .keyValues()
            .get(SCOPE, source.senderId())
            .flatMap(number -> tables.messages().find(Long.parseLong(number)))
            .map(recorded -> isInteraction(recorded.source()))
            .orElse(true);
  }

  private static boolean isInteraction(MessageSource source) {
    return InteractionIds.findSenderId(source.id()).isPresent();
  }

  /** Returns the numbers of all recorded messages. */
  public static Set<Long> listMessageNumbers(Transaction transaction) {
    return transaction.tables().keyValues().listWithPrefix(SCOPE, "").values().stream()
        .map(Long::valueOf)
        .collect(Collectors.toSet());
  }

  /** Returns the recorded message of each sender who is still an owner. */
  public static List<StoredMessage> listMessages(Tables tables, CommandsConfig config) {
    return tables.keyValues().listWithPrefix(SCOPE, "").entrySet().stream()
        .filter(chat -> config.isOwner(chat.getKey()))
        .flatMap(chat -> tables.messages().find(Long.parseLong(chat.getValue())).stream())
        .toList();
  }
}
