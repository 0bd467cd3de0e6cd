package dev.laneway.telegram;

import dev.laneway.support.ConnectionProblem;

/** A source of Telegram updates: long polling or a webhook. */
sealed interface UpdateSource permits UpdatePoller, WebhookReceiver {
  /** Registers any HTTP routes that this source requires. */
  default void open() {}

  /**
   * Passes updates to {@code handler} until a failure or an interrupt.
   *
   * @param onHealthy runs after each successful poll or webhook status check
   */
  void receiveUpdates(UpdateHandler handler, Runnable onHealthy)
      throws BotApiException, ConnectionProblem, InterruptedException;

  default void close() {}
}
