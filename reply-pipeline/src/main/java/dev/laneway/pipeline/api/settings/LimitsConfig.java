package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.SettingDefaults;

/** The {@code limits} section. */
public record LimitsConfig(
    @Setting(value = "The maximum message length, in characters.", byDefault = "500000", min = 1)
        int messageChars,
    @Setting(
            value = "The maximum number of attachments read per message.",
            byDefault = "20",
            min = 0)
        int attachments,
    @Setting(
            value = "The maximum number of sessions with unfinished messages.",
            byDefault = "200000",
            min = 1)
        int busySessions,
    @Setting(
            value = "The maximum total number of unfinished messages.",
            byDefault = "500000",
            min = 1)
        int waitingMessages,
    @Setting(
            value = "The rate limit per sender; owners are exempt, and 0 disables it.",
            byDefault = "60",
            min = 0)
        int messagesPerMinute,
    @Setting(
            value = "The daily (UTC) token quota per sender; owners are exempt, and 0 disables it.",
            byDefault = "0",
            min = 0)
        long tokensPerDay,
    @Setting(
            value =
                "The maximum number of consecutive bot messages in a chat, if allowBots is set.",
            byDefault = "10",
            min = 1)
        int botExchanges,
    @Setting(
            value =
                "The stored attachments per sender, in megabytes; owners are exempt, and 0 disables"
                    + " it.",
            byDefault = "100",
            min = 0)
        int attachmentStorageMb,
    @Setting(
            value =
                "The maximum answer length, in characters; a longer answer is cut, and its run"
                    + " ends.",
            byDefault = "200000",
            min = 1)
        int answerChars,
    @Setting(
            value = "The maximum number of chat messages that an answer's text is split into.",
            byDefault = "100",
            min = 1)
        int answerChunks) {
  public static final LimitsConfig DEFAULTS = SettingDefaults.of(LimitsConfig.class);
}
