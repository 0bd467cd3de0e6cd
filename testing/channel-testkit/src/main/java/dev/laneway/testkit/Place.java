package dev.laneway.testkit;

/** The chats that the contract tests send messages in. */
public enum Place {
  /** The first user's private chat. */
  ANN,
  /** The second user's private chat. */
  BOB,
  /** A group chat thread in which the bot is mentioned. Used only with {@link Trait#THREADS}. */
  FIRST_THREAD,
  /** A second thread in the same group chat. */
  SECOND_THREAD
}
