package dev.laneway.plugin.session;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Queries, cancels and observes sessions, for a channel that displays them itself. For a channel
 * that declares {@code needsAllSessions} it covers all sessions, so the channel must authorize each
 * client. No method blocks, and callbacks must not block.
 */
public interface Conversations {
  /** Returns {@code sessionKey} with the {@code agent:<id>:} prefix added if it is missing. */
  String canonicalKey(String sessionKey);

  /** Atomically cancels the pending messages of {@code requester} and aborts their run. */
  CompletableFuture<Stopped> stop(String sessionKey, Requester requester);

  /** Cancels the message {@code number} if it is pending, or aborts the run that contains it. */
  CompletableFuture<Stopped> cancel(String sessionKey, long number, Requester requester);

  /**
   * Cancels a message by its platform id, which is unique only within a chat. If several messages
   * match, it selects the requester's own; failing that, the result is {@link Stopped#ambiguous}.
   */
  CompletableFuture<Stopped> cancel(String sessionKey, String messageId, Requester requester);

  /**
   * Returns a snapshot of a session, which is empty if the session does not exist. It reflects at
   * least all events published before the call, so a client merges later events by position, number
   * and offset.
   *
   * @param channel the channel for which settings are resolved
   * @param limit the maximum number of history entries, and of ended messages
   */
  CompletableFuture<SessionView> view(String sessionKey, String channel, int limit);

  /**
   * Returns the last {@code limit} entries with a position less than {@code before}, oldest first.
   */
  CompletableFuture<List<HistoryItem>> history(String sessionKey, long before, int limit);

  /**
   * Returns the last {@code limit} messages with a number less than {@code before}, oldest first.
   */
  CompletableFuture<List<MessageStatus>> messages(String sessionKey, long before, int limit);

  /**
   * Lists sessions, most recently updated first.
   *
   * @param keyPrefix filters by session key prefix; empty for all sessions
   * @param after the cursor of the previous page, or null for the first page
   */
  CompletableFuture<List<SessionInfo>> list(String keyPrefix, @Nullable Cursor after, int limit);

  /** Reads the stored file {@code fileId} of a session. */
  CompletableFuture<Optional<FileData>> file(String sessionKey, String fileId);

  /**
   * Subscribes {@code listener} to the events of all sessions. Events are ordered within each
   * session.
   */
  Registration watch(Consumer<SessionEvent> listener);

  /** Subscribes {@code listener} to the changes of all sessions. It receives the session key. */
  default Registration watchChanges(BiConsumer<String, SessionChange> listener) {
    return () -> {};
  }

  /** Returns true if the account of {@code destination} exists and can send messages. */
  boolean canSend(Destination destination);

  /**
   * Returns the active buttons that the gateway offers to a session's clients on {@code channel}.
   * They can change with each {@link SessionEvent.Notice} and {@link SessionEvent.MessageEnded}.
   */
  default CompletableFuture<List<ButtonPrompt>> listButtons(String sessionKey, String channel) {
    return CompletableFuture.completedFuture(List.of());
  }

  /** A chat of any channel account. */
  record Destination(String channel, String account, String chat, @Nullable String thread) {
    private static final int MAX_ID_LENGTH = 256;

    /**
     * Parses the fields of a request. {@code to} may have the prefix {@code channel:} or {@code
     * <channel>:}.
     *
     * @throws IllegalArgumentException if {@code channel} or {@code to} is missing, or an id is too
     *     long
     */
    public static Destination parse(
        @Nullable String channel,
        @Nullable String accountId,
        @Nullable String to,
        @Nullable String threadId) {
      String channelId = stripToEmpty(channel).toLowerCase(Locale.ROOT);
      String chat =
          stripToEmpty(to).replaceFirst("^(" + Pattern.quote(channelId) + ":)?(channel:)?", "");
      String account = stripToEmpty(accountId);
      String thread = stripToEmpty(threadId);
      if (channelId.isEmpty() || chat.isEmpty()) {
        throw new IllegalArgumentException("delivery requires both channel and to");
      }
      if (Stream.of(channelId, account, chat, thread)
          .anyMatch(
              id -> id.length() > MAX_ID_LENGTH || id.chars().anyMatch(Character::isISOControl))) {
        throw new IllegalArgumentException(
            "channel, accountId, to and threadId must each have at most "
                + MAX_ID_LENGTH
                + " characters, and no control character");
      }
      return new Destination(
          channelId,
          account.isEmpty() ? "default" : account,
          chat,
          thread.isEmpty() ? null : thread);
    }

    private static String stripToEmpty(@Nullable String text) {
      return text == null ? "" : text.strip();
    }
  }

  /** A pagination cursor: the last session of a page. */
  record Cursor(Instant updatedAt, String key) {}
}
