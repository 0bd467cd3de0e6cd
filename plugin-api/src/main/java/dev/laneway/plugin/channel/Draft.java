package dev.laneway.plugin.channel;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The display of one answer while it streams. A draft is not a message: it has no outbox row and no
 * delivery guarantee. An implementation may keep state, such as the text sent so far.
 */
public sealed interface Draft {
  /**
   * Displays {@code content}, which replaces the previous content. The first call creates the draft
   * on the platform. Intermediate contents may be skipped.
   *
   * <p>After {@link Failure.RateLimited}, {@link Failure.Unavailable} or {@link Failure.Uncertain}
   * the gateway calls again with the latest content. Any other failure declines the draft: the
   * gateway deletes it and falls back to edits. A {@link Persistent} draft is also declined by
   * {@link Failure.Uncertain}, and by any failure of its first call.
   *
   * @return the draft's platform id; not empty for a {@link Persistent} draft
   */
  String update(DraftContent content) throws ChannelException, InterruptedException;

  /**
   * A draft that the platform removes when it expires or when the answer is sent, as with
   * Telegram's {@code sendMessageDraft}. The answer is an ordinary {@link Outlet#send}.
   */
  non-sealed interface Ephemeral extends Draft {
    /** Returns the interval at which unchanged content must be repeated to stay visible. */
    Duration getRenewalInterval();
  }

  /**
   * A draft that stays in the chat until it is completed or deleted, as with Slack's {@code
   * chat.startStream}. The gateway stores its key before the first update, and passes it to {@link
   * DraftOutlet#deleteDraft} after an abort or a crash.
   */
  non-sealed interface Persistent extends Draft {
    /**
     * Converts the draft into a message that displays exactly {@code chunk}, and returns the
     * message id. After any failure the gateway sends {@code chunk} as a new message and deletes
     * the draft, so this call must not wait for a rate limit.
     *
     * @param markdown the source of {@code chunk}, which usually extends the last content; null if
     *     {@code chunk} is only the first part of the answer, or was rendered on another node
     */
    String complete(Chunk chunk, @Nullable String markdown)
        throws ChannelException, InterruptedException;
  }
}
