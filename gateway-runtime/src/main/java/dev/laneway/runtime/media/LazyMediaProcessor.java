package dev.laneway.runtime.media;

import dev.laneway.media.MediaProcessor;
import dev.laneway.media.WorkerPool;
import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import org.jspecify.annotations.Nullable;

/**
 * Processes attachments with the current configuration. The worker pool is created on first use.
 */
public final class LazyMediaProcessor implements AttachmentProcessor, GatewayComponent {
  private final LiveConfig config;
  private final Installation installation;
  private final Time time;
  private @Nullable WorkerPool workers;

  public LazyMediaProcessor(LiveConfig config, Installation installation, Time time) {
    this.installation = installation;
    this.config = config;
    this.time = time;
  }

  @Override
  public Result processAttachment(String agentId, FileData file) throws InterruptedException {
    LoadedConfig loaded = config.getSnapshot().loaded();
    return new MediaProcessor(
            getWorkers(),
            loaded.config().tools().media(),
            () -> new TranscriberFactory(loaded, installation, time).createTranscribers(agentId))
        .processFile(file);
  }

  private synchronized WorkerPool getWorkers() {
    if (workers == null) {
      workers = new WorkerPool();
    }
    return workers;
  }

  @Override
  public synchronized void close() {
    if (workers != null) {
      workers.close();
    }
  }
}
