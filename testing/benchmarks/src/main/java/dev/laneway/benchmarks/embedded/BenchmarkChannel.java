package dev.laneway.benchmarks.embedded;

import static java.util.Objects.requireNonNull;

import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.guice.StandalonePipelineModule;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.store.SqlStore;
import dev.laneway.testkit.Routes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An in-process channel that submits messages to a pipeline and waits for their answers. */
public final class BenchmarkChannel implements ChannelPlugin<BenchmarkChannel.NoConfig>, Channel {
  private final BlockingQueue<MessageStatus> endedMessages = new LinkedBlockingQueue<>();
  private @Nullable Inbox inbox;

  /** The channel's empty configuration. */
  public record NoConfig() {}

  private BenchmarkChannel() {}

  interface Scenario {
    void run(BenchmarkChannel channel) throws InterruptedException;
  }

  /** Runs {@code scenario} against a pipeline with {@code agent} and a new SQLite database. */
  static void runScenario(AgentDefinition agent, AccountConfig account, Scenario scenario)
      throws IOException, InterruptedException {
    Path directory =
        Files.createTempDirectory(Files.createDirectories(Path.of("target")), "conversation");
    try (var store = SqlStore.openSqlite(directory.resolve("state.db"))) {
      PipelineSettings settings = PipelineSettings.of(agent);
      Injector injector =
          Guice.createInjector(new StandalonePipelineModule(store, Time.system(), () -> settings));
      try (Pipeline pipeline = injector.getInstance(Pipeline.class)) {
        var channel = new BenchmarkChannel();
        injector
            .getInstance(AccountManager.class)
            .connect(channel, new NoConfig(), "default", account, Map.of(), new Routes());
        pipeline.start().join();
        scenario.run(channel);
      }
    }
  }

  void sendAndAwaitAnswer(InboundMessage message) throws InterruptedException {
    requireNonNull(inbox).receive(message);
    MessageStatus status = endedMessages.poll(30, TimeUnit.SECONDS);
    if (status == null || status.outcome() != Outcome.ANSWERED) {
      throw new IllegalStateException("A message was not answered: " + status);
    }
  }

  @Override
  public String id() {
    return "benchmark";
  }

  @Override
  public Class<NoConfig> configType() {
    return NoConfig.class;
  }

  @Override
  public Channel create(NoConfig config, ChannelContext context) {
    inbox = context.inbox();
    context
        .conversations()
        .watch(event -> {
          if (event instanceof SessionEvent.MessageEnded end) {
            endedMessages.add(end.status());
          }
        });
    return this;
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.empty();
  }

  @Override
  public void start() {}

  @Override
  public void close() {}

  @Override
  public boolean needsAllSessions() {
    return true;
  }
}
