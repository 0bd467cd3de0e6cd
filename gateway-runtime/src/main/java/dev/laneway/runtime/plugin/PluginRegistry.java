package dev.laneway.runtime.plugin;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.spi.Plugin;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.jar.JarFile;

/**
 * The plugins of the class path, of the builder and of the jars in a directory. A jar is loaded or
 * rejected as a whole, and does not affect the others.
 */
public final class PluginRegistry {
  private static final Duration LOAD_TIMEOUT = Duration.ofSeconds(10);

  private final Path dataDirectory;
  private final Map<String, String> sourcesByName = new HashMap<>();
  private final List<LoadedPlugin> plugins = new ArrayList<>();
  private final Map<String, ChannelPlugin<?>> channels = new TreeMap<>();
  private final List<RejectedJar> rejectedJars = new ArrayList<>();

  /**
   * A jar, or the plugin directory, that was not loaded.
   *
   * @param mayProvideInterceptors true if it declares a {@link Plugin}, or cannot be read
   */
  public record RejectedJar(Path path, String reason, boolean mayProvideInterceptors) {
    public String formatError() {
      return "Cannot load the plugin " + path + ": " + reason;
    }
  }

  private PluginRegistry(Path dataDirectory) {
    this.dataDirectory = dataDirectory;
  }

  /**
   * Loads the plugins.
   *
   * @param dataDirectory the parent of each plugin's private directory
   * @param providedPlugins each replaces the class path's plugin with the same id
   * @throws IllegalArgumentException if one of {@code providedPlugins} is invalid
   */
  public static PluginRegistry load(
      Path directory, Path dataDirectory, List<Plugin> providedPlugins) {
    return load(directory, dataDirectory, providedPlugins, LOAD_TIMEOUT);
  }

  static PluginRegistry load(
      Path directory, Path dataDirectory, List<Plugin> providedPlugins, Duration loadTimeout) {
    var registry = new PluginRegistry(dataDirectory);
    List<LoadedPlugin> provided =
        providedPlugins.stream()
            .map(plugin -> LoadedPlugin.inspectPlugin(plugin, LoadedPlugin.BUILDER))
            .toList();
    registry.registerPlugins(
        findPlugins(getGatewayLoader(), LoadedPlugin.CLASS_PATH).stream()
            .filter(found -> provided.stream().noneMatch(plugin -> plugin.id().equals(found.id())))
            .toList());
    registry.registerPlugins(provided);
    if (Files.isDirectory(directory)) {
      try (DirectoryStream<Path> jars = Files.newDirectoryStream(directory, "*.jar")) {
        var sortedJars = new TreeSet<Path>();
        jars.forEach(sortedJars::add);
        sortedJars.forEach(jar -> registry.loadJar(jar, loadTimeout));
      } catch (IOException e) {
        registry.rejectedJars.add(
            new RejectedJar(directory, "cannot list the directory: " + e, true));
      }
    }
    return registry;
  }

  /**
   * Returns the plugins: those of the class path, then those of the builder, then the jars by file
   * name.
   */
  public List<LoadedPlugin> getPlugins() {
    return Collections.unmodifiableList(plugins);
  }

  /** Returns the channels by id. */
  public Map<String, ChannelPlugin<?>> getChannels() {
    return Collections.unmodifiableMap(channels);
  }

  public List<RejectedJar> getRejectedJars() {
    return List.copyOf(rejectedJars);
  }

  /** Returns one error message for each rejected jar. */
  public List<String> getLoadErrors() {
    return rejectedJars.stream().map(RejectedJar::formatError).toList();
  }

  private void loadJar(Path jar, Duration timeout) {
    try (var file = new JarFile(jar.toFile())) {
      var loader = new PluginClassLoader(jar.toUri().toURL(), getGatewayLoader());
      try {
        registerPlugins(findPluginsWithTimeout(loader, jar, timeout));
      } catch (IllegalArgumentException e) {
        boolean declaresPlugin =
            file.getEntry("META-INF/services/" + Plugin.class.getName()) != null;
        rejectedJars.add(new RejectedJar(jar, String.valueOf(e.getMessage()), declaresPlugin));
        loader.close();
      }
    } catch (IOException e) {
      rejectedJars.add(
          new RejectedJar(jar, "it is not a readable jar file: " + e.getMessage(), true));
    }
  }

  private static List<LoadedPlugin> findPluginsWithTimeout(
      ClassLoader loader, Path jar, Duration timeout) {
    var task = new FutureTask<>(() -> findPlugins(loader, jar.toString()));
    // A static initializer that blocks would pin a virtual thread's carrier.
    Thread thread = Thread.ofPlatform().daemon().name("plugin-loader").unstarted(task);
    thread.setContextClassLoader(loader);
    thread.start();
    try {
      List<LoadedPlugin> found = task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (found.isEmpty()) {
        throw new IllegalArgumentException(
            "it has no provider in META-INF/services/%s or META-INF/services/%s"
                .formatted(Plugin.class.getName(), ChannelPlugin.class.getName()));
      }
      return found;
    } catch (ExecutionException e) {
      throw new IllegalArgumentException(describeLoadFailure(requireNonNull(e.getCause())), e);
    } catch (TimeoutException e) {
      task.cancel(true);
      throw new IllegalArgumentException(
          "its initialization timed out after " + Durations.format(timeout), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalArgumentException("its initialization was interrupted", e);
    }
  }

  private static String describeLoadFailure(Throwable failure) {
    return switch (failure) {
      case NoClassDefFoundError _ ->
          "it needs the class %s, which is not in the jar; include its library"
              .formatted(String.valueOf(failure.getMessage()).replace('/', '.'));
      case UnsupportedClassVersionError _ ->
          "it was compiled for a newer Java version: " + failure.getMessage();
      case IncompatibleClassChangeError _ ->
          "it was compiled against another version of the plugin API: " + failure;
      case IllegalArgumentException _, IllegalStateException _ when failure.getMessage() != null ->
          requireNonNull(failure.getMessage());
      default ->
          failure.getCause() == null
              ? failure.toString()
              : failure + ": " + describeLoadFailure(failure.getCause());
    };
  }

  private static List<LoadedPlugin> findPlugins(ClassLoader loader, String source) {
    var found = new ArrayList<LoadedPlugin>();
    ServiceLoader.load(Plugin.class, loader)
        .forEach(plugin -> found.add(LoadedPlugin.inspectPlugin(plugin, source)));
    for (ChannelPlugin<?> channel : ServiceLoader.load(ChannelPlugin.class, loader)) {
      if (found.stream()
          .flatMap(plugin -> plugin.channels().stream())
          .noneMatch(other -> other.getClass() == channel.getClass())) {
        found.add(LoadedPlugin.inspectPlugin(new LoadedPlugin.ChannelOnlyPlugin(channel), source));
      }
    }
    // The order of the class path varies between launchers.
    found.sort(Comparator.comparing(LoadedPlugin::id));
    return found;
  }

  /** Registers all of {@code candidates}, or none if a name is in use. */
  private void registerPlugins(List<LoadedPlugin> candidates) {
    var updatedSources = new HashMap<>(sourcesByName);
    for (LoadedPlugin plugin : candidates) {
      for (String name : plugin.listUniqueNames()) {
        String owner =
            updatedSources.putIfAbsent(name, "%s (%s)".formatted(plugin.id(), plugin.source()));
        if (owner != null) {
          throw new IllegalArgumentException(
              "the %s is already used by the plugin %s".formatted(name, owner));
        }
      }
    }
    sourcesByName.putAll(updatedSources);
    plugins.addAll(candidates);
    for (LoadedPlugin plugin : candidates) {
      Path directory = dataDirectory.resolve(plugin.id());
      plugin
          .channels()
          .forEach(channel -> channels.put(channel.id(), channel.withDirectory(directory)));
    }
  }

  private static ClassLoader getGatewayLoader() {
    return requireNonNull(PluginRegistry.class.getClassLoader());
  }
}
