package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.store.api.PreviewTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The desired content of one reply stream, and the platform messages that display it. Confined to
 * the writer thread.
 */
final class Preview {
  enum State {
    /** The stream is still receiving text. */
    LIVE,
    /** The messages are updated one last time and then remain in the chat. */
    KEPT,
    /** The messages are reused by the reply's rows, or deleted. */
    ENDED
  }

  /** One platform message of a preview. Its row is stored before the message is sent. */
  static final class PreviewMessage {
    PreviewTable.Row row;

    /** The content that the platform displays; null if unknown. */
    @Nullable Chunk displayed;

    /**
     * The content of a failed send. A platform that deduplicates by idempotency key may keep this
     * content when the send is retried.
     */
    @Nullable Chunk attempted;

    /** True if the message may exist on the platform although its id is unknown. */
    boolean mayExist;

    /** The number of id lookups that had an unknown result. */
    int uncertainLookupCount;

    /** The number of the outbox row that reuses this message; 0 if there is none. */
    long reservedRow;

    PreviewMessage(PreviewTable.Row row) {
      this.row = row;
    }
  }

  final Address address;
  final @Nullable String inReplyTo;
  final List<PreviewMessage> messages = new ArrayList<>();
  State state = State.LIVE;

  /**
   * True if a later message was sent to the address, so that a reply edited into this preview would
   * appear out of order.
   */
  boolean superseded;

  /** True if the platform rejected the preview's markup. */
  boolean plainTextOnly;

  int maxMessages = Integer.MAX_VALUE;

  private List<Chunk> desiredChunks = List.of();

  Preview(Address address, @Nullable String inReplyTo) {
    this.address = address;
    this.inReplyTo = inReplyTo;
  }

  void setContent(List<Chunk> chunks, State nextState) {
    if (state == State.LIVE) {
      desiredChunks = chunks;
      state = nextState;
    }
  }

  /**
   * Ends the preview. Its messages are assigned to {@code rowNumbers} in order, and the remaining
   * messages are deleted.
   */
  void end(List<Long> rowNumbers) {
    if (state == State.LIVE) {
      for (int i = 0; i < Math.min(rowNumbers.size(), messages.size()); i++) {
        messages.get(i).reservedRow = rowNumbers.get(i);
      }
    }
    desiredChunks = List.of();
    state = State.ENDED;
  }

  /**
   * Returns the desired content of the message at {@code index}, or null if that message should not
   * exist.
   */
  @Nullable Chunk getDesiredChunk(int index) {
    if (index >= Math.min(desiredChunks.size(), maxMessages)) {
      return null;
    }
    return plainTextOnly
        ? Chunk.ofPlain(desiredChunks.get(index).plain())
        : desiredChunks.get(index);
  }
}
