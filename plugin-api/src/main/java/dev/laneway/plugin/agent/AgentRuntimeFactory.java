package dev.laneway.plugin.agent;

import dev.laneway.plugin.config.Setting;
import java.util.function.BiFunction;

/**
 * Creates the runtime of each agent whose {@code runtime.type} equals {@link #getType}.
 *
 * @param <C> the record that the agent's {@code runtime} object is bound to; see {@link Setting}.
 *     It may omit {@code type}
 */
public interface AgentRuntimeFactory<C extends Record> {
  /** Returns the value of {@code runtime.type}: lower-case letters, digits and hyphens. */
  String getType();

  Class<C> getConfigType();

  /**
   * Creates the runtime of one agent. It must not connect or start a process, because {@code
   * laneway config validate} also calls it. A reload keeps the runtime while both arguments are
   * unchanged, and otherwise closes it after its last run.
   *
   * @throws IllegalArgumentException with a message for the operator, to reject the configuration
   */
  AgentRuntime createRuntime(C config, AgentRuntimeContext context);

  /** Returns a factory that delegates to {@code creator}. */
  static <C extends Record> AgentRuntimeFactory<C> of(
      String type, Class<C> configType, BiFunction<C, AgentRuntimeContext, AgentRuntime> creator) {
    return new AgentRuntimeFactory<>() {
      @Override
      public String getType() {
        return type;
      }

      @Override
      public Class<C> getConfigType() {
        return configType;
      }

      @Override
      public AgentRuntime createRuntime(C config, AgentRuntimeContext context) {
        return creator.apply(config, context);
      }
    };
  }
}
