package dev.laneway.bot;

import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.EventListener;
import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.plugin.spi.Plugin;
import dev.laneway.runtime.plugin.LoadedPlugin;
import java.util.List;

/** The extensions that were passed to the builder. */
record ApplicationPlugin(
    List<ChannelPlugin<?>> channels,
    List<AgentRuntimeFactory<?>> runtimes,
    List<Tool> tools,
    List<ChatCommand> commands,
    List<MessageInterceptor> interceptors,
    List<EventListener> listeners)
    implements Plugin {
  @Override
  public String getId() {
    return LoadedPlugin.APPLICATION_ID;
  }

  @Override
  public List<ChannelPlugin<?>> getChannels() {
    return channels;
  }

  @Override
  public List<AgentRuntimeFactory<?>> getAgentRuntimes() {
    return runtimes;
  }

  @Override
  public List<ToolFactory<?>> getTools() {
    return tools.stream().<ToolFactory<?>>map(ToolFactory::of).toList();
  }

  @Override
  public List<ChatCommand> getCommands() {
    return commands;
  }

  @Override
  public List<MessageInterceptor> getInterceptors() {
    return interceptors;
  }

  @Override
  public List<EventListener> getListeners() {
    return listeners;
  }
}
