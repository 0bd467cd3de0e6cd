package dev.laneway.testkit;

/** An optional platform feature. The contract tests for undeclared traits are skipped. */
public enum Trait {
  /** The platform redelivers a message until it is acknowledged. */
  ACKNOWLEDGEMENTS,
  /** The channel displays buttons and reports their presses. */
  BUTTONS,
  /** Group chats have threads or topics. */
  THREADS,
  /** Sends are API calls that can be rate-limited or get no response. */
  SEND_CALLS,
  /** Messages arrive over a connection or long poll that can be disconnected. */
  CONNECTION,
  /**
   * The platform delivers a chat's next message before the previous one is stored, so the channel
   * must preserve their order when it retries a write.
   */
  PIPELINED_DELIVERY
}
