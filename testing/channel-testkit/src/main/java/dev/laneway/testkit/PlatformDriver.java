package dev.laneway.testkit;

import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.server.Endpoints;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Assumptions;

/**
 * Simulates the platform and its users for one contract test, usually through a fake API server.
 *
 * @param <C> the channel's configuration record
 */
public interface PlatformDriver<C extends Record> extends AutoCloseable {
  /**
   * A message sent by a simulated user.
   *
   * @param acknowledged returns true if the channel has acknowledged it; called only with {@link
   *     Trait#ACKNOWLEDGEMENTS}
   * @param redeliver delivers the same message again
   */
  record Posted(BooleanSupplier acknowledged, Runnable redeliver) {}

  ChannelPlugin<C> plugin();

  /** Returns a configuration that connects the channel to the fake. */
  C config();

  /** Returns the registry for the channel's routes. Every call must return the same instance. */
  Endpoints endpoints();

  /**
   * Sends {@code text} as a user, without waiting for the channel. It contains only letters, digits
   * and spaces.
   */
  Posted say(Place chat, String text);

  /**
   * Returns the bot's messages in {@code chat} as currently displayed: without markup or escapes,
   * and with edits applied.
   */
  List<String> shown(Place chat);

  /** Returns the channel's violations, such as protocol errors and mass mentions. */
  List<String> violations();

  /** Rejects the next send with {@code retryAfter}. Required for {@link Trait#SEND_CALLS}. */
  default void rateLimitNextSend(Duration retryAfter) {
    throw new UnsupportedOperationException();
  }

  /**
   * Discards the next send and closes its connection without a response. Required for {@link
   * Trait#SEND_CALLS}.
   */
  default void hangUpOnNextSend() {
    throw new UnsupportedOperationException();
  }

  /**
   * Delivers the next send and then reports a server error, such as HTTP 502. The test that calls
   * it is skipped unless it is overridden.
   */
  default void failNextSendAfterDelivery() {
    Assumptions.abort("the driver cannot fail a send after delivering it");
  }

  /**
   * Returns a chat in which the platform displays drafts. The draft tests are skipped if it is
   * empty.
   */
  default Optional<Place> getDraftChat() {
    return Optional.empty();
  }

  /** Returns the texts of the unfinished drafts in {@code chat}, without markup. */
  default List<String> listDrafts(Place chat) {
    return List.of();
  }

  /** Rejects the next draft's first update permanently. Required with {@link #getDraftChat}. */
  default void declineNextDraft() {
    throw new UnsupportedOperationException();
  }

  /** Closes the inbound connection or pending poll. Required for {@link Trait#CONNECTION}. */
  default void dropConnection() {
    throw new UnsupportedOperationException();
  }

  /**
   * Returns the number of open inbound connections or polls. Required for {@link Trait#CONNECTION}.
   */
  default int connections() {
    throw new UnsupportedOperationException();
  }

  /**
   * Sends {@code text} as a user in one group chat. The group context tests are skipped unless it
   * is overridden.
   *
   * @param addressed true to mention the bot or reply to it
   */
  default void postInGroup(String text, boolean addressed) {
    Assumptions.abort("the driver has no group chat");
  }

  /**
   * Opens a thread on {@code root}, posts {@code reply} in it without the bot being notified if the
   * platform permits, then mentions the bot there with {@code text}. The test that calls it is
   * skipped unless it is overridden.
   */
  default void mentionInExistingThread(String root, String reply, String text) {
    Assumptions.abort("the driver has no thread history");
  }

  /**
   * Sends a text file that does not address the bot where possible, then {@code text} as an
   * addressed reply to it. The test that calls it is skipped unless it is overridden.
   */
  default void replyToFile(byte[] content, String text) {
    Assumptions.abort("the driver cannot reply to a file");
  }

  /**
   * Sends {@code text} as a reply to the bot's first message in {@link Place#ANN}. The test that
   * calls it is skipped unless it is overridden.
   */
  default void replyToAnswer(String text) {
    Assumptions.abort("the driver cannot reply to an answer");
  }

  /**
   * Returns the buttons that {@code chat} displays on the latest bot message that has any. Required
   * for {@link Trait#BUTTONS}. A button's style may be reported as the default.
   */
  default List<Button> listButtons(Place chat) {
    throw new UnsupportedOperationException();
  }

  /**
   * Presses a button as the user of {@code chat}, without waiting for the channel. Each call is a
   * new press. It must also deliver a press on a button that was removed or that another chat
   * displays, as a stale or modified client can. Required for {@link Trait#BUTTONS}.
   */
  default void pressButton(Place chat, String buttonId) {
    throw new UnsupportedOperationException();
  }

  /**
   * Advances the platform's clock with the gateway's. Override it if requests have a signed
   * timestamp.
   */
  default void advanceClock(Duration duration) {}

  @Override
  void close();
}
