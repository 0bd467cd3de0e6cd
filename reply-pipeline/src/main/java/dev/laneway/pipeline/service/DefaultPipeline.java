package dev.laneway.pipeline.service;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.loop.LoopDriver;
import dev.laneway.pipeline.outage.CircuitBreakers;
import dev.laneway.pipeline.run.RunTerminator;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.plugin.Time;
import dev.laneway.queue.Dispatcher;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Starts, drains and closes the pipeline. */
public final class DefaultPipeline implements Pipeline {
  private static final Duration DRAIN_POLL_INTERVAL = Duration.ofMillis(20);

  private final TransactionLoop loop;
  private final LoopDriver driver;
  private final Time time;
  private final Node node;
  private final Dispatcher<MessageGroup> dispatcher;
  private final RunTerminator runTerminator;
  private final CircuitBreakers breakers;
  private final Outbox outbox;
  private final AccountRegistry accounts;
  private final QueueInspector inspector;
  private final Supplier<PipelineSettings> settings;

  public DefaultPipeline(
      TransactionLoop loop,
      LoopDriver driver,
      Time time,
      Node node,
      Dispatcher<MessageGroup> dispatcher,
      RunTerminator runTerminator,
      CircuitBreakers breakers,
      Outbox outbox,
      AccountRegistry accounts,
      QueueInspector inspector,
      Supplier<PipelineSettings> settings) {
    this.loop = loop;
    this.driver = driver;
    this.time = time;
    this.node = node;
    this.dispatcher = dispatcher;
    this.runTerminator = runTerminator;
    this.breakers = breakers;
    this.outbox = outbox;
    this.accounts = accounts;
    this.inspector = inspector;
    this.settings = settings;
  }

  @Override
  public CompletableFuture<Void> start() {
    return loop.run(node::start);
  }

  @Override
  public void applySettings() {
    loop.post(_ -> {
      dispatcher.configure(settings.get().queue());
      breakers.discardAll();
    });
  }

  @Override
  public void drain(Duration timeout) throws InterruptedException {
    loop.post(_ -> stopStartingRuns());
    for (long remainingPolls = timeout.dividedBy(DRAIN_POLL_INTERVAL);
        remainingPolls > 0;
        remainingPolls--) {
      if (loop.<Boolean>call(_ -> inspector.isIdle()).exceptionally(_ -> true).join()) {
        return;
      }
      time.sleep(DRAIN_POLL_INTERVAL);
    }
  }

  @Override
  public void close() {
    outbox.halt();
    accounts.listAccounts().forEach(ConnectedAccount::closeChannel);
    loop.post(transaction -> {
      stopStartingRuns();
      runTerminator.suspendAll(transaction);
      transaction.beforeCommit(() -> outbox.markCleanShutdown(transaction));
    });
    driver.stop();
  }

  private void stopStartingRuns() {
    dispatcher.drain();
    node.drain();
  }
}
