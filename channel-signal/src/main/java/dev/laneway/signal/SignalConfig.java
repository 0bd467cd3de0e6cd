package dev.laneway.signal;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.ConfigChecks;
import dev.laneway.support.PhoneNumbers;
import java.net.URI;

/** The Signal-specific keys of {@code channels.signal}. */
public record SignalConfig(
    @Setting("The bot's phone number, with its country code.") String account,
    @Setting(
            value = "The base URL of signal-cli's HTTP daemon.",
            byDefault = "http://127.0.0.1:8080")
        URI httpUrl) {
  public SignalConfig {
    account = PhoneNumbers.compact(account);
    if (!PhoneNumbers.isInternational(account)) {
      throw new IllegalArgumentException(
          "account must be a quoted phone number with its country code, such as \"+15551234567\"");
    }
    ConfigChecks.webUrl(httpUrl, "httpUrl");
  }
}
