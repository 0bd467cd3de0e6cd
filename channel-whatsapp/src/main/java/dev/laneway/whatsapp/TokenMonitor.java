package dev.laneway.whatsapp;

import dev.laneway.plugin.Time;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Reconnector;
import java.time.Duration;

/** Reports the channel's health by periodically validating the access token. */
final class TokenMonitor implements Reconnector.Connection {
  static final Duration POLL_INTERVAL = Duration.ofMinutes(5);

  private final GraphApi api;
  private final Time time;

  TokenMonitor(GraphApi api, Time time) {
    this.api = api;
    this.time = time;
  }

  @Override
  public void run(Runnable reportHealthy) throws ConnectionProblem, InterruptedException {
    while (true) {
      api.fetchPhoneNumber();
      reportHealthy.run();
      time.sleep(POLL_INTERVAL);
    }
  }
}
