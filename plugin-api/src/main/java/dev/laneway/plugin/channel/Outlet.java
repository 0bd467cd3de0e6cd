package dev.laneway.plugin.channel;

import dev.laneway.plugin.FileData;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The outbound API of a channel.
 *
 * <p>Each method makes one blocking attempt with a timeout, and reports an error as a {@link
 * ChannelException} with a {@link Failure}. Rate limiting, ordering and retries are the gateway's
 * responsibility. No call may trigger a mass notification or a link preview.
 *
 * <p><b>Thread safety.</b> Calls run on virtual threads, concurrently across chats. Within a chat
 * they are serialized, except that a send may overlap a typing or reaction call.
 */
public interface Outlet {
  Capabilities capabilities();

  /**
   * Renders {@code markdown} in the platform's markup and splits it into chunks, without I/O.
   *
   * @param limit the maximum chunk length; at most {@link Capabilities#textLimit}
   */
  List<Chunk> render(String markdown, int limit);

  /**
   * Sends {@code chunk} and returns its platform message id, or an empty string if the platform
   * assigns none.
   */
  String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException;

  /** Sends {@code file} with the contract of {@link #send}. Requires {@link Capability#FILES}. */
  default String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    throw new UnsupportedOperationException();
  }

  /**
   * Replaces the text of a sent message. Unchanged text is not an error. Requires {@link
   * Capability#EDITS}.
   */
  default void edit(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    throw new UnsupportedOperationException();
  }

  /**
   * Like {@link #edit}, for an intermediate state of a preview. A platform with a separate limit on
   * edits can report {@link Failure.Unavailable} here, which delays only previews, to reserve
   * capacity for answers.
   */
  default void editPreview(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    edit(address, messageId, chunk);
  }

  /**
   * Looks up the message id of a {@link #send} with an unknown result, so that its preview can be
   * deleted. Returns an empty string if the message does not exist or the platform has no such
   * lookup.
   */
  default String locate(Envelope envelope) throws ChannelException, InterruptedException {
    return "";
  }

  /**
   * Deletes a sent message. A missing message is not an error. Requires {@link Capability#EDITS}.
   */
  default void delete(Address address, String messageId)
      throws ChannelException, InterruptedException {
    throw new UnsupportedOperationException();
  }

  /**
   * Shows the typing indicator. It is called every {@link Capabilities#typingInterval}. Requires
   * {@link Capability#TYPING}.
   *
   * @param messageId the id of the inbound message being processed
   */
  default void typing(Address address, String messageId)
      throws ChannelException, InterruptedException {
    throw new UnsupportedOperationException();
  }

  /** Clears the typing indicator, on platforms where it does not expire promptly. */
  default void stopTyping(Address address, String messageId)
      throws ChannelException, InterruptedException {}

  /**
   * Adds a status {@code reaction} to an inbound message. Requires {@link Capability#REACTIONS}.
   */
  default void react(Address address, String messageId, Reaction reaction)
      throws ChannelException, InterruptedException {
    throw new UnsupportedOperationException();
  }

  /** Returns the platform's rate limit for {@code chat}. */
  default Rate chatRate(String chat) {
    return new Rate(3, Duration.ofSeconds(1));
  }

  /** Returns the platform's rate limit for the account. */
  default Rate accountRate() {
    return new Rate(30, Duration.ofMillis(34));
  }

  /**
   * Returns the platform's separate account-wide rate limit on edits, if it has one. When it is
   * exhausted, previews wait and an answer is sent as a new message instead of as an edit.
   */
  default Optional<Rate> editRate() {
    return Optional.empty();
  }

  /** Returns the platform's native streaming API, if it has one. */
  default Optional<DraftOutlet> drafts() {
    return Optional.empty();
  }

  /** Returns the private reply path of slash commands, if the platform has one. */
  default Optional<InteractionOutlet> interactions() {
    return Optional.empty();
  }

  /** Returns the platform's buttons, if it has them. Otherwise users type the commands. */
  default Optional<ButtonOutlet> buttons() {
    return Optional.empty();
  }

  /** The message status that a reaction indicates. */
  enum Reaction {
    QUEUED("⏳"),
    STEERED("👀");

    private final String emoji;

    Reaction(String emoji) {
      this.emoji = emoji;
    }

    /** Returns the default emoji, for platforms that accept any emoji. */
    public String emoji() {
      return emoji;
    }
  }
}
