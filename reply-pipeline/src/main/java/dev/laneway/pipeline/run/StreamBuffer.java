package dev.laneway.pipeline.run;

import dev.laneway.pipeline.delivery.AnswerTruncator;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.ExecutionOptions;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Buffers a run's uncommitted text, and streams it to clients and previews. It is synchronized
 * because the writer thread can end it while the run's threads append: once {@link #setTarget}
 * returns, no delta is sent for the previous message.
 */
final class StreamBuffer {
  private final SessionEventBus events;
  private final DeliveryService delivery;
  private final int maxChars;
  private final StringBuilder text = new StringBuilder();
  private @Nullable DeliveryTarget target;
  private SilentReply silenceFilter = new SilentReply();
  private boolean sentToChat;
  private boolean limitExceeded;
  private DeliveryService.@Nullable ReplyStream replyStream;

  StreamBuffer(SessionEventBus events, DeliveryService delivery, int maxChars) {
    this.maxChars = maxChars;
    this.events = events;
    this.delivery = delivery;
  }

  /**
   * Discards the current preview, and streams under {@code group} from now on. Null ends streaming.
   */
  synchronized void setTarget(@Nullable MessageGroup group) {
    if (replyStream != null) {
      replyStream.discard();
      replyStream = null;
    }
    limitExceeded = false;
    text.setLength(0);
    silenceFilter = new SilentReply();
    target =
        group == null || group.kind() == ExecutionOptions.Kind.COMPACT ? null : group.toTarget();
    sentToChat = group != null && group.kind() != ExecutionOptions.Kind.BACKGROUND;
  }

  /**
   * Streams {@code unfilteredDelta}, without any silence token, if it fits the answer limit.
   *
   * @return the truncated answer if this delta is the first to exceed the limit; later deltas are
   *     ignored
   */
  synchronized Optional<String> append(String unfilteredDelta) {
    if (target == null || limitExceeded) {
      return Optional.empty();
    }
    String delta = silenceFilter.filterDelta(unfilteredDelta);
    if (delta.isEmpty()) {
      return Optional.empty();
    }
    if (delta.length() > maxChars - text.length()) {
      limitExceeded = true;
      return Optional.of(truncate(text + delta));
    }
    events.publishTransient(
        new SessionEvent.Delta(target.sessionKey(), target.source().id(), text.length(), delta));
    text.append(delta);
    updateStream(stream -> stream.append(delta));
    return Optional.empty();
  }

  int getMaxChars() {
    return maxChars;
  }

  synchronized boolean isLimitExceeded() {
    return limitExceeded;
  }

  /** Applies the answer limit to text that the runtime passes as a whole. */
  String truncate(String markdown) {
    return AnswerTruncator.truncate(markdown, maxChars);
  }

  synchronized void reportTool(String name) {
    if (target != null) {
      events.publishTransient(
          new SessionEvent.ToolStarted(target.sessionKey(), target.source().id(), name));
      updateStream(stream -> stream.showTool(name));
    }
  }

  /** Clears the text after it was committed together with tool calls. */
  synchronized void clearText() {
    text.setLength(0);
    silenceFilter = new SilentReply();
    if (replyStream != null) {
      replyStream.restart();
    }
  }

  /** Leaves the current preview in the chat. Further text starts a new one. */
  synchronized void keepPreview() {
    if (replyStream != null) {
      replyStream.keep();
      replyStream = null;
    }
  }

  /** Removes and returns the reply stream; empty if the answer is not sent to a chat. */
  synchronized Optional<DeliveryService.ReplyStream> detachStream() {
    updateStream(_ -> {});
    Optional<DeliveryService.ReplyStream> detached = Optional.ofNullable(replyStream);
    replyStream = null;
    return detached;
  }

  synchronized Optional<SessionView.Draft> getSnapshot() {
    return target == null || text.isEmpty()
        ? Optional.empty()
        : Optional.of(new SessionView.Draft(target.source().id(), text.toString()));
  }

  private void updateStream(Consumer<DeliveryService.ReplyStream> action) {
    if (target != null && sentToChat) {
      replyStream = replyStream == null ? delivery.openStream(target) : replyStream;
      action.accept(replyStream);
    }
  }
}
