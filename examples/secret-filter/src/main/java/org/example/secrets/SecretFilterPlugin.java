package org.example.secrets;

import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.plugin.spi.ConfigurablePlugin;
import dev.laneway.plugin.spi.Plugin;
import java.util.regex.Pattern;

/** The entry point. Its id, {@code secret-filter}, is derived from the class name. */
public final class SecretFilterPlugin implements ConfigurablePlugin<SecretFilterPlugin.Config> {
  /** The keys of {@code plugins.entries.secret-filter.config}. */
  public record Config(
      @Setting(value = "A regular expression that matches a secret.", byDefault = "sk-[\\w-]{16,}")
          String pattern,
      @Setting(value = "The text that replaces a secret.", byDefault = "[redacted]")
          String replacement) {}

  @Override
  public Class<Config> getConfigType() {
    return Config.class;
  }

  /**
   * An invalid pattern throws an {@link IllegalArgumentException}, which rejects the configuration.
   */
  @Override
  public Plugin createExtensions(Config config, PluginContext context) {
    return new SecretFilter(Pattern.compile(config.pattern()), config.replacement());
  }
}
