package dev.laneway.benchmarks.scaling;

import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.plugin.spi.Plugin;
import java.util.List;

/** Redacts keys in every text. It must compile to one class file, which is copied into a jar. */
public final class RedactingPlugin implements Plugin {
  @Override
  public List<MessageInterceptor> getInterceptors() {
    return List.of(
        MessageInterceptor.rewriteText(text -> text.replaceAll("sk-\\w+", "[redacted]")));
  }
}
