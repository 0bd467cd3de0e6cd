package dev.laneway.plugin.agent;

import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.context.PluginContext;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Creates tools from a plugin's configuration.
 *
 * @param <C> the record that {@code plugins.entries.<id>.config} is bound to; see {@link Setting}
 */
public interface ToolFactory<C extends Record> {
  Class<C> getConfigType();

  /**
   * Creates the tools, which must not connect before {@link ToolSource#start}. If the result is
   * {@link AutoCloseable}, it is closed after its last run.
   *
   * @throws IllegalArgumentException with a message for the operator, to reject the configuration
   */
  ToolSource createTools(C config, PluginContext context);

  /** Returns a factory that delegates to {@code creator}. */
  static <C extends Record> ToolFactory<C> of(
      Class<C> configType, BiFunction<C, PluginContext, ToolSource> creator) {
    return new ToolFactory<>() {
      @Override
      public Class<C> getConfigType() {
        return configType;
      }

      @Override
      public ToolSource createTools(C config, PluginContext context) {
        return creator.apply(config, context);
      }
    };
  }

  /** Returns a factory of fixed {@code tools}, which need no configuration. */
  static ToolFactory<EmptyConfig> of(Tool... tools) {
    List<Tool> toolList = List.of(tools);
    return of(EmptyConfig.class, (_, _) -> _ -> toolList);
  }
}
