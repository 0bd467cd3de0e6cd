package dev.laneway.signal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Checks the daemon without opening an event stream, which would consume messages. */
final class SignalDiagnostics {
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

  private SignalDiagnostics() {}

  static List<Finding> runChecks(SignalConfig config, NetworkSettings network) {
    List<Finding> findings = new ArrayList<>();
    if (!LOOPBACK.matcher(config.httpUrl().getHost()).matches()) {
      findings.add(
          Finding.warning(
              "signal-cli's daemon has no authentication, and is not on this machine's loopback",
              "Make sure that only the gateway can reach " + config.httpUrl().getHost() + "."));
    }
    try (var client = new SignalCliClient(config, network)) {
      try {
        findings.add(
            Finding.ok(
                "signal-cli "
                    + client.callMethod("version", Map.of()).path("version").asText()
                    + " is reachable"));
        JsonNode groups = client.callMethod("listGroups", Map.of());
        findings.add(checkAccount(client, config.account()));
        if (!UpstreamMonitor.isUpstreamReachable(client)) {
          findings.add(
              Finding.error(
                  UpstreamMonitor.UNREACHABLE_MESSAGE, UpstreamMonitor.UNREACHABLE_REMEDIATION));
        }
        groups.forEach(group ->
            findings.add(
                Finding.ok(
                    "the group "
                        + group.path("name").asText()
                        + " has the id "
                        + group.path("id").asText())));
      } catch (ChannelException e) {
        findings.add(Finding.error(e.getMessage(), client.getStartRemediation()));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    return findings;
  }

  private static Finding checkAccount(SignalCliClient client, String account)
      throws InterruptedException {
    return client
        .findServedAccount()
        .map(served ->
            served.equals(account)
                ? Finding.ok("the daemon serves account " + account)
                : Finding.error(
                    "the daemon serves account " + served + ", not " + account,
                    "Correct channels.signal.account or the daemon's -a option."))
        .orElse(
            Finding.warning(
                "cannot verify that the daemon serves account " + account,
                "If the daemon runs with -a, check that both numbers are the same."));
  }
}
