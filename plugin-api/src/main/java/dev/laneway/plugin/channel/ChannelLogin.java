package dev.laneway.plugin.channel;

import dev.laneway.plugin.network.NetworkSettings;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The interactive login of an account, which {@code laneway channels login} runs in its own
 * process, whether or not a gateway is running.
 */
@FunctionalInterface
public interface ChannelLogin {
  /**
   * Logs in, and blocks until the platform confirms it.
   *
   * @throws ChannelException with a message for the operator
   */
  Result logIn(Request request) throws ChannelException, InterruptedException;

  /**
   * The input of one login.
   *
   * @param stateReader reads a key of the account's {@link ChannelState}
   * @param phoneNumber the account's number if the operator requested a pairing code, or null
   * @param force true to replace a valid login
   */
  record Request(
      Function<String, Optional<String>> stateReader,
      NetworkSettings network,
      Display display,
      @Nullable String phoneNumber,
      boolean force) {}

  /**
   * A completed login.
   *
   * @param summary the confirmation for the operator
   * @param stateEntries the entries to store in the account's {@link ChannelState}, in one
   *     transaction. A running channel is not notified, so it must poll for them
   */
  record Result(String summary, Map<String, String> stateEntries) {
    /** Omits the entries, which contain credentials. */
    @Override
    public String toString() {
      return summary;
    }
  }

  /** The operator's terminal. */
  interface Display {
    void showText(String text);

    void showQrCode(String content);
  }
}
