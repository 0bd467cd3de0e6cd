package dev.laneway.discord;

import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Health;
import dev.laneway.support.Backoff;
import dev.laneway.support.Reconnector;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.dv8tion.jda.api.JDA;

/**
 * Keeps one connection for each shard. The account is healthy only while no shard is failing.
 * Thread-safe.
 */
final class DiscordShards implements AutoCloseable {
  /** The lifetime of one shard's connection; see {@link Reconnector.Connection}. */
  @FunctionalInterface
  interface ShardConnection {
    void run(Shard shard, Runnable onHealthy) throws Exception;
  }

  private final ChannelContext context;
  private final ShardConnection connection;
  private final Set<Integer> failingShardIds = ConcurrentHashMap.newKeySet();

  // Guarded by this.
  private final List<Reconnector> reconnectors = new ArrayList<>();
  private boolean closed;

  DiscordShards(ChannelContext context, ShardConnection connection) {
    this.context = context;
    this.connection = connection;
  }

  /** Starts shards until there are at least {@code count}. */
  synchronized void growTo(int count) {
    while (!closed && reconnectors.size() < count) {
      var shard = new Shard(reconnectors.size());
      var reconnector =
          new Reconnector(
              "discord-" + context.account() + "-" + shard.id,
              shard,
              context.time(),
              Backoff.RECONNECT,
              onHealthy -> connection.run(shard, onHealthy));
      reconnectors.add(reconnector);
      reconnector.start();
    }
  }

  private synchronized int getShardCount() {
    return reconnectors.size();
  }

  @Override
  public void close() {
    List<Reconnector> started;
    synchronized (this) {
      closed = true;
      started = List.copyOf(reconnectors);
    }
    started.forEach(Reconnector::close);
  }

  /** One shard's position and health. */
  final class Shard implements Health {
    private final int id;

    private Shard(int id) {
      this.id = id;
    }

    JDA.ShardInfo getInfo() {
      return new JDA.ShardInfo(id, getShardCount());
    }

    /** Starts further shards until there are at least {@code count}. */
    void requireShardCount(int count) {
      growTo(count);
    }

    @Override
    public void alive() {
      failingShardIds.remove(id);
      if (failingShardIds.isEmpty()) {
        context.health().alive();
      }
    }

    @Override
    public void failing(String problem, String remediation) {
      failingShardIds.add(id);
      context
          .health()
          .failing(getShardCount() == 1 ? problem : "shard " + id + ": " + problem, remediation);
    }
  }
}
