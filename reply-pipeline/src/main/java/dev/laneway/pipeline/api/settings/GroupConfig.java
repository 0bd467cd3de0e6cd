package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings of one group chat. An absent key is inherited from the parent level. */
public record GroupConfig(
    @Setting("Whether the group chat is enabled.") @Nullable Boolean enabled,
    @Setting("Whether its messages must mention the bot.") @Nullable Boolean requireMention,
    @Setting("Sender ids that are admitted in this group chat.") List<String> users,
    @Setting("An alias of users.") List<String> allowFrom,
    @Setting("Platform roles whose members are admitted in this group chat.") List<String> roles,
    @Setting(value = "Overrides the account's historyLimit.", min = 0, max = 1000)
        @Nullable Integer historyLimit,
    @Setting("Text that is added to the system prompt in this group chat.")
        @Nullable String systemPrompt,
    @Setting(value = "Further restricts the tools in this group chat.", guard = true)
        @Nullable ToolPolicy tools) {}
