package dev.laneway.plugin.session;

import java.util.List;

/**
 * The result of a stop or cancel request.
 *
 * @param messageIds the platform ids of the cancelled messages
 * @param denied true if messages remain that the requester may not cancel
 * @param ambiguous true if nothing was cancelled because several messages match the id
 * @param discardedChunkCount the number of unsent chunks and files of answers that were discarded
 */
public record Stopped(
    List<String> messageIds, boolean denied, boolean ambiguous, int discardedChunkCount) {
  public Stopped(List<String> messageIds, boolean denied, boolean ambiguous) {
    this(messageIds, denied, ambiguous, 0);
  }

  public Stopped(List<String> messageIds, boolean denied) {
    this(messageIds, denied, false);
  }
}
