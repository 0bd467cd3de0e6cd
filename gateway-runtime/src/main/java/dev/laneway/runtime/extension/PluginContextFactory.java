package dev.laneway.runtime.extension;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.plugin.text.Globs;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.runtime.plugin.LoadedPlugin;
import java.util.HashMap;

/** Creates a plugin's context, which contains only what the plugin declares. */
public final class PluginContextFactory {
  private PluginContextFactory() {}

  public static PluginContext createContext(
      LoadedPlugin plugin, LoadedConfig loaded, StateDirectory stateDirectory, Time time) {
    var variables = new HashMap<String, String>();
    for (String pattern : plugin.environmentVariables()) {
      loaded
          .environment()
          .variables()
          .forEach((name, value) -> {
            if (pattern.equals("*")
                || (pattern.contains("*")
                    ? Globs.matchesGlob(pattern, name)
                    : pattern.equals(name))) {
              variables.put(name, value);
            }
          });
    }
    var sections = new HashMap<String, Record>();
    plugin
        .sections()
        .forEach(section ->
            sections.put(section.key(), loaded.config().pluginSections().getSection(section)));
    return new PluginContext(
        stateDirectory.getPluginDataDirectory().resolve(plugin.id()),
        time,
        loaded.network(),
        variables,
        sections);
  }
}
