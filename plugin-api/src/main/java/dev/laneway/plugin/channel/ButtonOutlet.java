package dev.laneway.plugin.channel;

import java.util.List;

/**
 * A platform's buttons. Calls follow the contract of {@link Outlet}. The channel reports each press
 * as a {@link ButtonPress}.
 *
 * <p>Each button stands for a chat command, which users can also type.
 */
public interface ButtonOutlet {
  /**
   * Sends {@code chunk} with {@code buttons} as one message, with the contract of {@link
   * Outlet#send}. After {@link Failure.BadFormat} the gateway retries with plain text; if that or
   * {@link Failure.Rejected} recurs, it sends the text without buttons.
   *
   * @param buttons between 1 and {@link #getMaxButtonCount} buttons, which the channel arranges in
   *     rows
   */
  String sendButtons(Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException;

  /**
   * Removes the buttons of a sent message once they are used or obsolete. A missing message, or one
   * without buttons, is not an error. The default does nothing, for platforms that cannot change a
   * sent message: the gateway rejects a press on an obsolete button in any case.
   *
   * @param chunk the message's unchanged text, for platforms that replace a whole message
   */
  default void removeButtons(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {}

  /** Returns the maximum number of buttons on one message; at least 2. */
  default int getMaxButtonCount() {
    return 10;
  }

  /**
   * Returns the maximum text length of a message with buttons, if it is lower than {@link
   * Capabilities#textLimit}. A longer text is split, and its last chunk has the buttons.
   */
  default int getTextLimit() {
    return Integer.MAX_VALUE;
  }
}
