package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.SettingDefaults;
import java.util.List;
import java.util.Map;

/** The {@code session} section. */
public record SessionConfig(
    @Setting(value = "Which direct chats share a session.", byDefault = "per-channel-peer")
        DmScope dmScope,
    @Setting("Maps a name in session keys to the \"channel:id\" senders that share it.")
        Map<String, List<String>> identityLinks) {
  public static final SessionConfig DEFAULTS = SettingDefaults.of(SessionConfig.class);

  /** Which direct chats share a session. */
  public enum DmScope {
    /**
     * All direct chats share one session, so each sender's messages appear in the prompts of all
     * others.
     */
    MAIN,
    PER_PEER,
    PER_CHANNEL_PEER,
    PER_ACCOUNT_CHANNEL_PEER
  }
}
