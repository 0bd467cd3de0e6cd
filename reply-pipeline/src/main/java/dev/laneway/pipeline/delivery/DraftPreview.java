package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.store.api.PreviewTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of one reply stream's {@link Draft}. Confined to the writer thread. */
final class DraftPreview {
  /** The stream that a draft displays. Its methods run on the writer thread. */
  interface Source {
    /** Returns the current content. The stream calls {@link #markChanged} after a later change. */
    DraftContent takeContent();

    /** Reports that the platform declined the draft. */
    void fallBackToEdits();
  }

  /** What the draft must become. */
  sealed interface State {
    /** The stream is still receiving text. */
    record Live(Source source) implements State {}

    /** A persistent draft becomes a message with {@code chunk}, outside the outbox. */
    record Kept(Chunk chunk, @Nullable String markdown) implements State {}

    /** A persistent draft is completed by the outbox row {@code rowNumber}, or else deleted. */
    record Replied(long rowNumber, @Nullable String markdown) implements State {}

    /** A persistent draft is deleted. */
    record Discarded() implements State {}
  }

  final DraftRequest request;
  State state;

  /** Null until the channel has created it, and for a draft of a previous process. */
  @Nullable Draft draft;

  /** The stored row of a persistent draft. It is committed before the first update. */
  PreviewTable.@Nullable Row row;

  /** The draft's position in the account's queue of updates; null before the first update. */
  UpdateRateLimit.@Nullable Reservation reservation;

  /** True if the draft may exist on the platform. */
  boolean mayExist;

  /** True if the platform may not display the stream's current content. */
  boolean changed = true;

  /** True if a later message was sent to the address, so the reply must be a new message. */
  boolean superseded;

  /** True until the result of the current call or write is committed. */
  boolean busy;

  long lastUpdateAt = DeadlineTimer.PAST;
  long retryAt = DeadlineTimer.PAST;
  long renewalIntervalMillis;
  int failureCount;

  DraftPreview(DraftRequest request, State state) {
    this.request = request;
    this.state = state;
  }

  /** Returns the draft of a row that a previous process stored. */
  static DraftPreview ofOrphan(PreviewTable.Row row) {
    var orphan =
        new DraftPreview(
            new DraftRequest(row.address(), row.key(), null, null), new State.Discarded());
    orphan.row = row;
    orphan.mayExist = true;
    return orphan;
  }

  boolean isAt(Address address) {
    return request.address().equals(address);
  }

  boolean isLive() {
    return state instanceof State.Live;
  }

  /** Returns the draft if it is displayed and can still become a message, and otherwise null. */
  Draft.@Nullable Persistent getCompletableDraft() {
    return draft instanceof Draft.Persistent persistent && row != null && row.platformId() != null
        ? persistent
        : null;
  }

  void markChanged() {
    changed = true;
  }

  /** Ends a live draft. */
  void end(State finalState) {
    if (isLive()) {
      state = finalState;
    }
  }

  /**
   * Ends a live draft with the reply that was stored as {@code rowNumbers}.
   *
   * @param markdown the reply's source if its text is a single chunk
   */
  void end(List<Long> rowNumbers, @Nullable String markdown) {
    end(
        rowNumbers.isEmpty()
            ? new State.Discarded()
            : new State.Replied(rowNumbers.getFirst(), markdown));
  }
}
