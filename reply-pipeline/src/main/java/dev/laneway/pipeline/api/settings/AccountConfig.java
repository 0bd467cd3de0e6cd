package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.SettingDefaults;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of {@code channels.<id>} that are common to all channels. */
public record AccountConfig(
    @Setting(value = "Whether the account is enabled.", byDefault = "true") boolean enabled,
    @Setting(value = "The admission policy for direct messages.", byDefault = "pairing")
        DmPolicy dmPolicy,
    @Setting("Sender ids that are admitted without pairing; \"*\" matches all senders.")
        List<String> allowFrom,
    @Setting(value = "The admission policy for group chats.", byDefault = "allowlist")
        GroupPolicy groupPolicy,
    @Setting("Sender ids admitted in group chats; allowFrom if empty, or all if both are.")
        List<String> groupAllowFrom,
    @Setting(value = "Whether group messages must mention the bot.", byDefault = "true")
        boolean requireMention,
    @Setting(value = "Whether messages from other bots are admitted.", byDefault = "false")
        boolean allowBots,
    @Setting(value = "How a reply is displayed while it is generated.", byDefault = "partial")
        Streaming streaming,
    @Setting(value = "Which chunks are sent as native replies.", byDefault = "off")
        ReplyToMode replyToMode,
    @Setting(value = "The maximum chunk length, if below the platform's limit.", min = 100)
        @Nullable Integer textChunkLimit,
    @Setting(
            value = "The maximum attachment size, in megabytes.",
            byDefault = "20",
            min = 1,
            max = 100)
        int mediaMaxMb,
    @Setting(
            value = "Whether sends follow the platform's documented rate limits.",
            byDefault = "true")
        boolean pacing,
    @Setting(value = "Overrides messages.groupChat.historyLimit.", min = 0, max = 1000)
        @Nullable Integer historyLimit) {
  public static final AccountConfig DEFAULTS = SettingDefaults.of(AccountConfig.class);

  public AccountConfig {
    if (dmPolicy == DmPolicy.OPEN && !allowFrom.contains("*")) {
      throw new IllegalArgumentException(
          "dmPolicy \"open\" admits every sender; confirm it with allowFrom: [\"*\"]");
    }
  }

  /** The admission policy for direct messages. */
  public enum DmPolicy {
    PAIRING,
    ALLOWLIST,
    OPEN,
    DISABLED
  }

  /** The admission policy for group chats. */
  public enum GroupPolicy {
    ALLOWLIST,
    OPEN,
    DISABLED
  }

  /** How a reply is displayed while it is generated. */
  public enum Streaming {
    OFF,
    /** One preview that is edited as text arrives. */
    PARTIAL,
    /** One message for each completed Markdown block. */
    BLOCK
  }

  /** Which chunks of a reply are sent as native replies to the inbound message. */
  public enum ReplyToMode {
    OFF,
    FIRST,
    ALL
  }
}
