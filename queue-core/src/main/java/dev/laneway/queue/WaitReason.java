package dev.laneway.queue;

/** Why a submitted message is not in a run yet. */
public sealed interface WaitReason {
  /** Its session has a run. */
  record ActiveRun() implements WaitReason {}

  /** Earlier messages of its session are waiting too. */
  record EarlierMessages() implements WaitReason {}

  /** The debounce interval has not elapsed. */
  record Debounce() implements WaitReason {}

  /** Every permit of {@code lane} is in use. */
  record LaneFull(String lane) implements WaitReason {}

  /** It, or an earlier message of its session, is {@linkplain Dispatcher#suspend suspended}. */
  record Suspended() implements WaitReason {}
}
