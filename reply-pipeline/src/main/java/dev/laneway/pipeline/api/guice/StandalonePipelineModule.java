package dev.laneway.pipeline.api.guice;

import com.google.inject.AbstractModule;
import com.google.inject.TypeLiteral;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.Time;
import dev.laneway.store.api.Store;
import java.util.function.Supplier;

/** A complete pipeline on the given store, for programs that bind none of its inputs themselves. */
public final class StandalonePipelineModule extends AbstractModule {
  private final Store store;
  private final Time time;
  private final Supplier<PipelineSettings> settings;

  public StandalonePipelineModule(Store store, Time time, Supplier<PipelineSettings> settings) {
    this.store = store;
    this.time = time;
    this.settings = settings;
  }

  @Override
  protected void configure() {
    install(new PipelineModule());
    install(store.clusterConnection().isPresent() ? new ClusterModule() : new SingleNodeModule());
    bind(Store.class).toInstance(store);
    bind(Time.class).toInstance(time);
    bind(new TypeLiteral<Supplier<PipelineSettings>>() {}).toInstance(settings);
  }
}
