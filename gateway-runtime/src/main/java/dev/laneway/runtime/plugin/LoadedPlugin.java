package dev.laneway.runtime.plugin;

import static dev.laneway.runtime.plugin.PluginExtensions.copyList;

import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.agent.TranscriptionService;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.ConfigSection;
import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.plugin.spi.ConfigurablePlugin;
import dev.laneway.plugin.spi.Plugin;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plugin and the validated results of its methods, each of which is called once.
 *
 * @param source the jar's path, {@link #BUNDLED}, {@link #CLASS_PATH} or {@link #BUILDER}
 * @param environmentVariables the patterns of the variables that it receives
 */
public record LoadedPlugin(
    String id,
    String source,
    Plugin plugin,
    List<ChannelPlugin<?>> channels,
    List<AgentRuntimeFactory<?>> runtimes,
    PluginExtensions extensions,
    List<TranscriptionService> transcriptionServices,
    List<ConfigSection<?>> sections,
    List<String> environmentVariables) {
  public static final String BUNDLED = "bundled";
  public static final String CLASS_PATH = "class path";
  public static final String BUILDER = "builder";

  /** The id of the plugin that has the extensions of a builder. */
  public static final String APPLICATION_ID = "application";

  private static final Pattern ID_PATTERN = Pattern.compile("[a-z][a-z0-9-]{0,63}");
  private static final Pattern CHANNEL_ID_PATTERN = Pattern.compile("[a-z]+");

  /** A {@link ChannelPlugin} that is provided without a {@link Plugin}. */
  public record ChannelOnlyPlugin(ChannelPlugin<?> channel) implements Plugin {
    @Override
    public String getId() {
      return channel.id();
    }

    @Override
    public List<ChannelPlugin<?>> getChannels() {
      return List.of(channel);
    }
  }

  /**
   * Calls the methods of {@code plugin}.
   *
   * @throws IllegalArgumentException if a result is invalid
   */
  static LoadedPlugin inspectPlugin(Plugin plugin, String source) {
    Object provider = plugin instanceof ChannelOnlyPlugin(var channel) ? channel : plugin;
    boolean isGatewayModule =
        source.equals(CLASS_PATH) && provider.getClass().getName().startsWith("dev.laneway.");
    var loaded =
        new LoadedPlugin(
            plugin.getId(),
            isGatewayModule ? BUNDLED : source,
            plugin,
            copyList("getChannels", plugin.getChannels()),
            copyList("getAgentRuntimes", plugin.getAgentRuntimes()),
            PluginExtensions.readExtensions(plugin),
            copyList("getTranscriptionServices", plugin.getTranscriptionServices()),
            copyList("getConfigSections", plugin.getConfigSections()),
            copyList("getEnvironmentVariables", plugin.getEnvironmentVariables()));
    loaded.channels.forEach(
        channel -> validateName("channel id", channel.id(), CHANNEL_ID_PATTERN));
    validateName("plugin id", loaded.id, ID_PATTERN);
    loaded.runtimes.forEach(runtime -> validateName("runtime type", runtime.getType(), ID_PATTERN));
    if (!loaded.isBundled()) {
      // Reflection on the bundled records would only slow the start.
      loaded.listAllConfigTypes().forEach(ConfigTypes::of);
    }
    return loaded;
  }

  /** Returns the records that {@code plugins.entries.<id>.config} is bound to. */
  public List<Class<? extends Record>> listConfigTypes() {
    Stream<Class<? extends Record>> ownType =
        plugin instanceof ConfigurablePlugin<?> configurable
            ? Stream.of(configurable.getConfigType())
            : Stream.empty();
    return Stream.<Class<? extends Record>>concat(
            ownType, extensions.tools().stream().map(ToolFactory::getConfigType))
        .filter(type -> type != EmptyConfig.class)
        .distinct()
        .toList();
  }

  /** Returns the names that must be unique among all plugins, such as {@code channel irc}. */
  public List<String> listUniqueNames() {
    return Stream.of(
            Stream.of("plugin id " + id),
            channels.stream().map(channel -> "channel " + channel.id()),
            runtimes.stream().map(runtime -> "runtime " + runtime.getType()),
            extensions.commands().stream().map(command -> "command /" + command.info().name()),
            sections.stream().map(section -> "section " + section.key()))
        .flatMap(names -> names)
        .toList();
  }

  private List<Class<?>> listAllConfigTypes() {
    var types = new ArrayList<Class<?>>(listConfigTypes());
    channels.forEach(channel -> types.add(channel.configType()));
    runtimes.forEach(runtime -> types.add(runtime.getConfigType()));
    sections.forEach(section -> types.add(section.type()));
    return types;
  }

  /**
   * Returns true if the plugin is one of the gateway's own modules, which are trusted not to block
   * or throw.
   */
  public boolean isBundled() {
    return source.equals(BUNDLED);
  }

  private static void validateName(String kind, @Nullable String name, Pattern pattern) {
    if (name == null || !pattern.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "the %s \"%s\" does not match %s".formatted(kind, name, pattern));
    }
  }
}
