package dev.laneway.runtime;

import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.Store;
import dev.laneway.support.Json;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.PlainDialect;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Initializes a turn's libraries in the background, so that the first message does not wait for
 * them.
 */
final class WarmUp implements GatewayComponent {
  private static final int CHUNK_LIMIT = 4096;

  private final Store store;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  WarmUp(Store store) {
    this.store = store;
  }

  /** A failure is ignored, because the first message would report it. */
  @Override
  public void start() {
    var _ =
        executor.submit(
            () -> Json.bytes(Markdown.render("An **answer**.", new PlainDialect(), CHUNK_LIMIT)));
    var _ = executor.submit(() -> store.read(tables -> tables.history().listFrom("", 0)));
  }

  @Override
  public void close() {
    executor.close();
  }
}
