package dev.laneway.runtime.agent;

import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.agent.ToolSource;
import dev.laneway.runtime.lifecycle.Closeables;
import java.util.List;

/** The tools of one {@link ToolFactory}. */
public record PluginTools(String pluginId, ToolSource source) implements AutoCloseable {
  @Override
  public void close() {
    if (source instanceof AutoCloseable closeable) {
      Closeables.closeInReverse(List.of(closeable));
    }
  }
}
