package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.DeliveryTarget;
import java.util.List;
import java.util.Map;

/**
 * Sends all outbound traffic. Every method is a no-op for an account whose channel has no {@link
 * Outlet}, because its clients read the history and the session events.
 *
 * <p>Methods run on the writer thread unless documented otherwise. A method with a transaction
 * parameter stores its output in that transaction. The others must be called after the state that
 * they display has been committed.
 */
public interface DeliveryService {

  /** Enqueues {@code markdown} and {@code files} after the chat's unsent rows. */
  void send(
      Transaction transaction, DeliveryTarget target, String markdown, List<StoredFile> files);

  /** Enqueues a text of the gateway's own, with its commands spelled as the channel requires. */
  default void sendNotice(Transaction transaction, DeliveryTarget target, String markdown) {
    send(
        transaction,
        target,
        CommandSpelling.rewriteCommands(markdown, getCommandSpellings(target.source().account())),
        List.of());
  }

  /**
   * Returns {@link Capabilities#commandSpellings}, or an empty map if {@code account} has no
   * outlet.
   */
  Map<String, String> getCommandSpellings(AccountId account);

  /** Starts a streamed reply. Thread-safe. */
  ReplyStream openStream(DeliveryTarget target);

  /**
   * Shows a typing indicator at the target's address until the registration is closed on the writer
   * thread. Registrations for one address are reference-counted.
   */
  Registration startTyping(DeliveryTarget target);

  void sendReaction(DeliveryTarget target, Outlet.Reaction reaction);

  /**
   * A reply that is being generated. Calls may come from any thread but must not overlap, and none
   * blocks on the platform. Calls after {@link #keep}, {@link #discard} or {@link
   * RenderedReply#send} are ignored.
   */
  interface ReplyStream {
    void append(String text);

    /** Marks the current text as a preamble to tool calls. The next appended text replaces it. */
    void restart();

    /** Shows the name of a running tool until more text is appended. */
    void showTool(String name);

    /** Renders the complete reply. Rendering can be slow, so call this off the writer thread. */
    RenderedReply render(String markdown, List<StoredFile> files);

    /** Ends the stream after a steer was accepted. The preview remains, without the tool name. */
    void keep();

    /** Ends the stream without a reply, and deletes its preview. */
    void discard();
  }

  /** A reply that is rendered and ready to enqueue. */
  interface RenderedReply {
    /** Enqueues the reply, which replaces the preview of its stream. */
    void send(Transaction transaction);

    /** Prefetches what {@link #send} reads. */
    default void prefetch(Transaction transaction) {}
  }
}
