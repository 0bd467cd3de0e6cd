package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.SettingDefaults;
import java.time.Duration;
import java.util.List;

/** The {@code commands} section. */
public record CommandsConfig(
    @Setting("The owners, each as \"channel:id\"; /whoami shows a sender's id.")
        List<String> ownerAllowFrom,
    @Setting(value = "The timeout for an owner to decide an approval request.", byDefault = "5m")
        Duration approvalTimeoutMs,
    @Setting(
            value = "How long a run lasts before its chat gets a Stop button; 0 disables it.",
            byDefault = "30s")
        Duration stopButtonDelay) {
  public static final CommandsConfig DEFAULTS = SettingDefaults.of(CommandsConfig.class);

  public CommandsConfig {
    for (String owner : ownerAllowFrom) {
      if (owner.indexOf(':') < 1) {
        throw new IllegalArgumentException(
            "ownerAllowFrom entry \"%s\" has no channel prefix; use the id that /whoami shows, such as \"telegram:%s\""
                .formatted(owner, owner));
      }
    }
  }

  public boolean isOwner(String senderId) {
    return ownerAllowFrom.stream().anyMatch(senderId::equalsIgnoreCase);
  }
}
