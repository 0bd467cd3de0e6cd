package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.delivery.OutboxReply;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.queue.Timers;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.ClusterNotification.StreamChanged.Change;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.model.DeliveryTarget;
import java.util.List;
import java.util.OptionalLong;

/** A reply stream whose preview is displayed by another node. This node stores the reply's rows. */
final class RemoteReplyStream implements DeliveryService.ReplyStream {
  private final Outbox outbox;
  private final ClusterNotifier notifier;
  private final Timers timers;
  private final DeliveryTarget target;
  private final boolean streamingEnabled;

  /**
   * The time of the first published change. This field and {@code ended} are guarded by {@code
   * this}.
   */
  private OptionalLong startedAt = OptionalLong.empty();

  private boolean ended;

  RemoteReplyStream(Outbox outbox, ClusterNotifier notifier, Timers timers, DeliveryTarget target) {
    this.outbox = outbox;
    this.notifier = notifier;
    this.target = target;
    this.timers = timers;
    this.streamingEnabled = outbox.isStreamingEnabled(target.source().account());
  }

  private synchronized void publishChange(Change change, String text) {
    boolean isFinal = change == Change.KEEP || change == Change.DISCARD;
    if (streamingEnabled && !ended && (startedAt.isPresent() || !isFinal)) {
      if (startedAt.isEmpty()) {
        startedAt = OptionalLong.of(timers.now());
        notifier.sendAsync(new ClusterNotification.StreamStarted(target));
      }
      notifier.sendAsync(new ClusterNotification.StreamChanged(target.sessionKey(), change, text));
    }
    ended |= isFinal;
  }

  @Override
  public void append(String text) {
    publishChange(Change.APPEND, text);
  }

  @Override
  public void restart() {
    publishChange(Change.RESTART, "");
  }

  @Override
  public void showTool(String name) {
    publishChange(Change.TOOL, name);
  }

  @Override
  public void keep() {
    publishChange(Change.KEEP, "");
  }

  @Override
  public void discard() {
    publishChange(Change.DISCARD, "");
  }

  private synchronized long getStreamedMillis() {
    return startedAt.isPresent() ? timers.now() - startedAt.getAsLong() : 0;
  }

  @Override
  public DeliveryService.RenderedReply render(String markdown, List<StoredFile> files) {
    List<OutboxRow.Payload> payloads =
        outbox.renderReply(target.source().account(), markdown, files, getStreamedMillis());
    return new OutboxReply(
        target,
        payloads.size(),
        transaction ->
            notifier.send(
                transaction,
                new ClusterNotification.StreamCommitted(
                    target.sessionKey(), outbox.enqueue(transaction, target, payloads))));
  }
}
