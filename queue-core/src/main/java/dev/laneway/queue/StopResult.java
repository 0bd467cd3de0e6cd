package dev.laneway.queue;

import java.util.List;

/**
 * The result of {@link Dispatcher#stop} or {@link Dispatcher#cancel}.
 *
 * @param cancelled the removed messages, pending ones first
 * @param abortedRun true if the run was aborted
 * @param denied true if messages remain that the authority does not cover
 */
public record StopResult<P>(List<Message<P>> cancelled, boolean abortedRun, boolean denied) {
  static <P> StopResult<P> empty(boolean denied) {
    return new StopResult<>(List.of(), false, denied);
  }
}
