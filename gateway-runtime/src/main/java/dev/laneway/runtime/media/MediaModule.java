package dev.laneway.runtime.media;

import com.google.inject.multibindings.OptionalBinder;
import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;

/** Replaces the pipeline's default {@link AttachmentProcessor}. */
public final class MediaModule extends ComponentModule {
  @Override
  protected void configure() {
    bindIntoSet(GatewayComponent.class, LazyMediaProcessor.class);
    OptionalBinder.newOptionalBinder(binder(), AttachmentProcessor.class)
        .setBinding()
        .to(LazyMediaProcessor.class);
  }
}
