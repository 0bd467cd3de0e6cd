package dev.laneway.signal;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Health;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tracks whether the daemon can reach Signal. The daemon's keep-alives come from a local timer, so
 * they only schedule the probes.
 */
final class UpstreamMonitor {
  static final String UNREACHABLE_REMEDIATION =
      "Check the internet connection of the machine that runs signal-cli.";
  static final String UNREACHABLE_MESSAGE = "signal-cli cannot reach Signal";

  /** One minute of keep-alives. */
  private static final int PROBE_INTERVAL_COUNT = 4;

  private final SignalCliClient client;
  private final Health health;
  private final AtomicInteger keepAlivesUntilProbe = new AtomicInteger(PROBE_INTERVAL_COUNT);
  private volatile boolean reachable = true;

  UpstreamMonitor(SignalCliClient client, Health health) {
    this.client = client;
    this.health = health;
  }

  /** Reports the channel's health, after a probe if one is due or the last one failed. */
  void handleKeepAlive(Runnable reportHealthy) {
    if (keepAlivesUntilProbe.decrementAndGet() <= 0 || !reachable) {
      try {
        probeUpstream();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return;
      }
    }
    if (reachable) {
      reportHealthy.run();
    } else {
      health.failing(UNREACHABLE_MESSAGE, UNREACHABLE_REMEDIATION);
    }
  }

  /** Makes the next keep-alive run a probe. */
  void scheduleProbe() {
    keepAlivesUntilProbe.set(0);
  }

  /** Throws {@link Failure.Unavailable} if the last probe failed and a new one fails too. */
  void requireReachable() throws ChannelException, InterruptedException {
    if (!reachable && !probeUpstream()) {
      throw new ChannelException(new Failure.Unavailable(), UNREACHABLE_MESSAGE);
    }
  }

  /** Returns true if Signal is reachable, and records the result. */
  boolean probeUpstream() throws InterruptedException {
    keepAlivesUntilProbe.set(PROBE_INTERVAL_COUNT);
    reachable = isUpstreamReachable(client);
    return reachable;
  }

  /** Calls {@code listDevices}, which queries Signal's server and changes nothing. */
  static boolean isUpstreamReachable(SignalCliClient client) throws InterruptedException {
    try {
      client.callMethod("listDevices", Map.of());
      return true;
    } catch (ChannelException e) {
      return e.failure() instanceof Failure.Rejected || e.failure() instanceof Failure.RateLimited;
    }
  }
}
