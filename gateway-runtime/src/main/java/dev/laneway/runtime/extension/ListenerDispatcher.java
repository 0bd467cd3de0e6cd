package dev.laneway.runtime.extension;

import com.google.common.util.concurrent.MoreExecutors;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.spi.EventListener;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.plugin.PluginInvoker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers committed events to the plugins' listeners. Each has its own bounded queue and thread,
 * so none can delay the writer or another listener.
 */
final class ListenerDispatcher implements GatewayComponent {
  private static final Logger log = LoggerFactory.getLogger(ListenerDispatcher.class);

  private static final int QUEUE_CAPACITY = 10_000;
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(1);

  private final ActivePlugins plugins;
  private final Conversations conversations;
  private final List<ExecutorService> executors = new ArrayList<>();

  ListenerDispatcher(ActivePlugins plugins, Conversations conversations) {
    this.plugins = plugins;
    this.conversations = conversations;
  }

  /** Subscribes in this phase, because recovery publishes events before {@link #start}. */
  @Override
  public void registerEndpoints() {
    for (ActivePlugin plugin : plugins.getPlugins()) {
      plugin.extensions().listeners().forEach(listener -> subscribeListener(plugin, listener));
    }
  }

  private void subscribeListener(ActivePlugin plugin, EventListener listener) {
    var droppedCount = new AtomicLong();
    var executor =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(QUEUE_CAPACITY),
            Thread.ofVirtual().name("listener").factory(),
            (_, rejecting) -> {
              // A power of two limits the log to a few lines.
              if (!rejecting.isShutdown() && Long.bitCount(droppedCount.incrementAndGet()) == 1) {
                log.warn(
                    "A listener of the plugin {} is too slow, and has missed {} events",
                    plugin.getId(),
                    droppedCount.get());
              }
            });
    executors.add(executor);
    var _ =
        conversations.watch(event -> {
          if (!(event instanceof SessionEvent.Delta || event instanceof SessionEvent.ToolStarted)) {
            executor.execute(() -> deliverEvent(plugin, listener, event));
          }
        });
  }

  private static void deliverEvent(
      ActivePlugin plugin, EventListener listener, SessionEvent event) {
    try {
      plugin.invokeWithTimeout(
          "a listener",
          () -> {
            listener.onEvent(event);
            return true;
          });
    } catch (PluginInvoker.PluginCallException _) {
      // The invoker has logged it.
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** Delivers the queued events, including those of the runs that ended during the shutdown. */
  @Override
  public void onPipelineDrained() {
    executors.forEach(
        executor -> MoreExecutors.shutdownAndAwaitTermination(executor, DRAIN_TIMEOUT));
  }
}
