package dev.laneway.runtime.livecheck;

import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.installation.OperatorException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Resolves the account that a live check uses. */
public final class LiveCheckTargets {
  private LiveCheckTargets() {}

  /**
   * Returns the account {@code accountName} of {@code channel}.
   *
   * @param accountName null for the channel's default or only account
   * @throws OperatorException if there is no such account, or it has no platform
   */
  public static ChannelAccount<?> findAccount(
      Config config, String channel, @Nullable String accountName) {
    List<ChannelAccount<?>> candidates =
        config.channels().stream()
            .filter(account -> account.plugin().id().equalsIgnoreCase(channel))
            .toList();
    String expectedName =
        accountName != null
            ? accountName
            : candidates.size() == 1
                ? candidates.getFirst().account()
                : ChannelAccount.DEFAULT_ACCOUNT;
    ChannelAccount<?> found =
        candidates.stream()
            .filter(account -> account.account().equals(expectedName))
            .findAny()
            .orElseThrow(() ->
                new OperatorException(
                    "%s is not an enabled channel account. The enabled ones are: %s."
                        .formatted(
                            accountName == null ? channel : channel + "/" + accountName,
                            config.channels().stream()
                                .map(ChannelAccount::getDisplayName)
                                .collect(Collectors.joining(", ")))));
    if (found.usesServerAuthentication()) {
      throw new OperatorException(
          channel
              + " has no platform to check, because its clients connect to the gateway. Try it with"
              + " `laneway open`.");
    }
    return found;
  }
}
