package dev.laneway.plugin.session;

import static java.util.Objects.requireNonNull;

/**
 * A model's request to execute a tool.
 *
 * @param arguments unvalidated JSON text from the model
 */
public record ToolCall(String id, String name, String arguments) {
  public ToolCall {
    requireNonNull(id, "id must not be null");
    requireNonNull(name, "name must not be null");
    requireNonNull(arguments, "arguments must not be null");
  }
}
