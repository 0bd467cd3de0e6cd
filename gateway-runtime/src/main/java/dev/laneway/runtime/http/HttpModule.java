package dev.laneway.runtime.http;

import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;

/** Binds the hook routes, the {@code send} method and the OpenAI-compatible routes. */
public final class HttpModule extends ComponentModule {
  @Override
  protected void configure() {
    bindComponents(ChatPostService.class);
    bindIntoSet(
        GatewayComponent.class,
        MessageSubmitter.class,
        HookEndpoints.class,
        SendMethod.class,
        ChatCompletionEndpoints.class);
  }
}
