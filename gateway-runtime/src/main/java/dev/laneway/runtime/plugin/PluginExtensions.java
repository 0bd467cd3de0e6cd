package dev.laneway.runtime.plugin;

import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.EventListener;
import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.plugin.spi.Plugin;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The extensions of a plugin that the {@code plugins} section configures. */
public record PluginExtensions(
    List<ToolFactory<?>> tools,
    List<ChatCommand> commands,
    List<MessageInterceptor> interceptors,
    List<EventListener> listeners) {
  /** The names and aliases that a plugin cannot use. */
  public static final Set<String> BUILT_IN_COMMANDS =
      Set.of(
          "approve",
          "commands",
          "compact",
          "cron",
          "deny",
          "help",
          "id",
          "model",
          "models",
          "new",
          "pair",
          "queue",
          "reset",
          "retry",
          "start",
          "status",
          "steer",
          "stop",
          "subagents",
          "tasks",
          "tell",
          "think",
          "thinking",
          "usage",
          "whoami",
          "why");

  /**
   * Calls the methods of {@code plugin}.
   *
   * @throws IllegalArgumentException if a result is invalid
   */
  public static PluginExtensions readExtensions(Plugin plugin) {
    var extensions =
        new PluginExtensions(
            copyList("getTools", plugin.getTools()),
            copyList("getCommands", plugin.getCommands()),
            copyList("getInterceptors", plugin.getInterceptors()),
            copyList("getListeners", plugin.getListeners()));
    for (ChatCommand command : extensions.commands) {
      if (BUILT_IN_COMMANDS.contains(command.info().name())) {
        throw new IllegalArgumentException(
            "the command /" + command.info().name() + " is built in");
      }
    }
    return extensions;
  }

  public PluginExtensions withAdded(PluginExtensions other) {
    return new PluginExtensions(
        concatLists(tools, other.tools),
        concatLists(commands, other.commands),
        concatLists(interceptors, other.interceptors),
        concatLists(listeners, other.listeners));
  }

  public boolean isEmpty() {
    return tools.isEmpty() && commands.isEmpty() && interceptors.isEmpty() && listeners.isEmpty();
  }

  static <T> List<T> copyList(String methodName, @Nullable List<T> list) {
    if (list == null || list.stream().anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException(
          methodName + " returned null, or a list with a null element");
    }
    return List.copyOf(list);
  }

  private static <T> List<T> concatLists(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
