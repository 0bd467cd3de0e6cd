package dev.laneway.runtime.agent;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.installation.Installation;

/** Binds {@link AgentFactory} and {@link RetiredAgents}. */
public final class AgentModule extends AbstractModule {
  @Provides
  @Singleton
  static AgentFactory provideAgentFactory(Installation installation, Time time) {
    return new AgentFactory(installation, time);
  }

  @Provides
  @Singleton
  static RetiredAgents provideRetiredAgents() {
    return new RetiredAgents();
  }
}
