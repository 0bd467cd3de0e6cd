package dev.laneway.background;

import dev.laneway.background.schedule.CredentialRevocations;
import dev.laneway.background.schedule.HeartbeatScheduler;
import dev.laneway.background.schedule.JobRunner;
import dev.laneway.background.schedule.JobScheduler;
import dev.laneway.background.task.ChatPostPublisher;
import dev.laneway.background.task.TaskManager;
import dev.laneway.background.task.TaskOutputPublisher;
import dev.laneway.background.task.TaskResultRouter;
import dev.laneway.background.tool.BackgroundTools;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.RunToolSource;
import dev.laneway.pipeline.api.guice.ComponentModule;

/**
 * Binds {@link BackgroundService}, and contributes the background commands, tools and listeners to
 * the pipeline. It requires the pipeline's modules, a {@code Supplier<BackgroundSettings>} and
 * {@link CredentialRevocations}.
 */
public final class BackgroundModule extends ComponentModule {
  @Override
  protected void configure() {
    bindComponents(
        TaskResultRouter.class,
        JobRunner.class,
        HeartbeatScheduler.class,
        JobRequestResolver.class,
        BackgroundService.class);
    // Deferred history entries are appended before an ending task adds a newer one.
    bindIntoSet(
        PipelineListener.class,
        TaskOutputPublisher.class,
        ChatPostPublisher.class,
        TaskManager.class,
        JobScheduler.class);
    bindIntoSet(ChatCommandSource.class, BackgroundCommands.class);
    bindIntoSet(RunToolSource.class, BackgroundTools.class);
  }
}
