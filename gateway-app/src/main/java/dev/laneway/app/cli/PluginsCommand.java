package dev.laneway.app.cli;

import dev.laneway.config.source.ConfigException;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.extension.ActivePlugins;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.plugin.LoadedPlugin;
import dev.laneway.runtime.plugin.PluginExtensions;
import dev.laneway.runtime.plugin.PluginRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "plugins",
    description =
        "List the installed plugins, and why a jar was rejected. Exits with 1 if one was.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PluginsCommand implements Callable<Integer> {
  private final Installation installation;

  @Mixin CommandOutput output;

  /**
   * One loaded plugin.
   *
   * @param provides its extensions, such as {@code command /dice}
   * @param access what it can read or change beyond its own configuration
   */
  record PluginRow(
      String id, String source, boolean enabled, List<String> provides, List<String> access) {}

  record RejectedRow(String path, String reason) {}

  /**
   * The output of {@code --json}; {@code configError} is set if configured extensions could not be
   * listed.
   */
  record Report(
      List<PluginRow> plugins, List<RejectedRow> rejected, @Nullable String configError) {}

  PluginsCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public Integer call() {
    Report report = createReport();
    output.print(report, () -> formatReport(report));
    return report.rejected.isEmpty() && report.configError == null ? 0 : 1;
  }

  private Report createReport() {
    PluginRegistry registry = installation.getPlugins();
    var extensionsById = new HashMap<String, PluginExtensions>();
    Predicate<String> isEnabled = _ -> true;
    String configError = null;
    try {
      LoadedConfig loaded = new ConfigLoader(installation).load();
      isEnabled = id -> loaded.config().plugins().getEntry(id).settings().enabled();
      try (var active = ActivePlugins.configurePlugins(installation, loaded, Time.system())) {
        active
            .getPlugins()
            .forEach(plugin -> extensionsById.put(plugin.getId(), plugin.extensions()));
      }
    } catch (ConfigException e) {
      configError = installation.getScrubber().scrub(String.valueOf(e.getMessage()));
    }
    var rows = new ArrayList<PluginRow>();
    for (LoadedPlugin plugin : registry.getPlugins()) {
      PluginExtensions extensions = extensionsById.getOrDefault(plugin.id(), plugin.extensions());
      rows.add(
          new PluginRow(
              plugin.id(),
              plugin.source(),
              isEnabled.test(plugin.id()),
              listProvided(plugin, extensions),
              listAccess(plugin, extensions)));
    }
    return new Report(
        rows,
        registry.getRejectedJars().stream()
            .map(jar -> new RejectedRow(jar.path().toString(), jar.reason()))
            .toList(),
        configError);
  }

  private static List<String> listProvided(LoadedPlugin plugin, PluginExtensions extensions) {
    var items = new ArrayList<String>();
    plugin.channels().forEach(channel -> items.add("channel " + channel.id()));
    plugin.runtimes().forEach(runtime -> items.add("runtime " + runtime.getType()));
    extensions.commands().forEach(command -> items.add("command /" + command.info().name()));
    addUnlessEmpty(items, "tools", extensions.tools());
    addUnlessEmpty(items, "interceptors", extensions.interceptors());
    addUnlessEmpty(items, "listeners", extensions.listeners());
    addUnlessEmpty(items, "transcription", plugin.transcriptionServices());
    return items;
  }

  private static List<String> listAccess(LoadedPlugin plugin, PluginExtensions extensions) {
    var items = new ArrayList<String>();
    if (plugin.channels().stream().anyMatch(ChannelPlugin::needsAllSessions)) {
      items.add("all sessions");
    }
    addUnlessEmpty(items, "all text", extensions.interceptors());
    addUnlessEmpty(items, "all events", extensions.listeners());
    plugin.environmentVariables().forEach(name -> items.add("$" + name));
    return items;
  }

  private static void addUnlessEmpty(List<String> items, String label, List<?> extensions) {
    if (!extensions.isEmpty()) {
      items.add(label);
    }
  }

  private static String formatReport(Report report) {
    List<Map<String, String>> rows =
        report.plugins.stream()
            .map(row ->
                Map.of(
                    "id", row.id + (row.enabled ? "" : " (disabled)"),
                    "source", String.valueOf(Path.of(row.source).getFileName()),
                    "provides", String.join(", ", row.provides),
                    "access", String.join(", ", row.access)))
            .toList();
    var text =
        new StringBuilder(
            TableFormatter.format(
                rows, "There are no plugins.", "id", "source", "provides", "access"));
    report.rejected.forEach(
        jar -> text.append("\n\nRejected ").append(jar.path).append(": ").append(jar.reason));
    if (report.configError != null) {
      text.append("\n\nThe configuration is invalid, so configured extensions are not listed:\n")
          .append(report.configError);
    }
    return text.toString();
  }
}
