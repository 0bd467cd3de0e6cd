package dev.laneway.store.model;

/** The source of a queue setting, in descending precedence. */
public enum SettingSource {
  INLINE,
  SESSION,
  CHANNEL,
  PLUGIN,
  GLOBAL,
  BUILT_IN;

  /**
   * Returns the configuration key or command that sets the value.
   *
   * @param setting {@code mode}, {@code debounce}, {@code cap} or {@code drop}
   */
  public String describe(String setting, String channel) {
    boolean debounce = setting.equals("debounce");
    return switch (this) {
      case INLINE -> "this message";
      case SESSION -> "/queue in this session";
      case CHANNEL ->
          "messages.queue." + (debounce ? "debounceMsByChannel." : "byChannel.") + channel;
      case PLUGIN -> "the " + channel + " plugin's default";
      case GLOBAL -> "messages.queue." + (debounce ? "debounceMs" : setting);
      case BUILT_IN -> "built-in default";
    };
  }
}
