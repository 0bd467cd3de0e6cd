package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.usage.UsageChatCommand;
import dev.laneway.runtime.why.WhyChatCommand;
import java.util.List;

/** Binds the admin methods, the {@code /why} and {@code /usage} commands, and record retention. */
public final class AdminModule extends ComponentModule {

  @Override
  protected void configure() {
    bindComponents(AdminMethodRegistrar.class, RevocationHandler.class, RetentionDeleter.class);
    bindIntoSet(
        GatewayComponent.class,
        BackgroundMethods.class,
        StatusMethod.class,
        MessageMethods.class,
        RetryMethods.class,
        PairingMethods.class,
        OutboxMethods.class,
        ChannelStateMethod.class,
        UsageMethod.class,
        SessionMethods.class,
        SearchIndexer.class,
        RetentionService.class);
    bindIntoSet(PipelineListener.class, ThroughputTimeSeries.class);
    addToSet(ChatCommandSource.class).toInstance(() -> List.of(WhyChatCommand.createCommand()));
    bindIntoSet(ChatCommandSource.class, UsageChatCommand.class);
  }
}
