package dev.laneway.app.setup;

import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.agent.AgentFactory;
import dev.laneway.runtime.agent.PluginTools;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.support.Scrubber;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Checks the configured models, MCP servers and channel tokens concurrently. */
final class ConnectivityChecks {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Installation installation;
  private final Map<String, CompletableFuture<List<Finding>>> pendingChecks = new LinkedHashMap<>();

  private ConnectivityChecks(Installation installation) {
    this.installation = installation;
  }

  /**
   * Returns the results, with secrets redacted.
   *
   * @param gatewayRunning true if a running gateway is using the channel accounts
   * @param callsModels true to check each model with a tool round trip, which consumes tokens
   */
  static List<CheckResult> run(
      Installation installation, LoadedConfig loaded, boolean gatewayRunning, boolean callsModels) {
    var checks = new ConnectivityChecks(installation);
    for (ChannelAccount<?> account : loaded.config().channels()) {
      checks.startCheck(
          account.getDisplayName(), () -> account.diagnose(gatewayRunning, loaded.network()));
    }
    try (var agents = new AgentFactory(installation, Time.system()).createAgents(loaded)) {
      new TreeMap<>(agents.getDefinitions())
          .forEach((id, agent) -> checks.startCheck("agent " + id, agent.runtime()::diagnose));
      if (callsModels) {
        new TreeMap<>(agents.getDefinitions())
            .forEach((id, agent) ->
                checks.startCheck("agent " + id + " tools", agent.runtime()::diagnoseToolCalls));
      }
      agents.getPluginTools().stream()
          .collect(Collectors.groupingBy(PluginTools::pluginId, TreeMap::new, Collectors.toList()))
          .forEach((pluginId, tools) ->
              checks.startCheck(
                  pluginId,
                  () ->
                      tools.stream().flatMap(tool -> tool.source().diagnose().stream()).toList()));
      return checks.awaitResults();
    } catch (ConfigException e) {
      checks.startCheck(
          "agents", () -> e.getDiagnostics().stream().map(ConnectivityChecks::toFinding).toList());
      return checks.awaitResults();
    }
  }

  static Finding toFinding(ConfigDiagnostic diagnostic) {
    String message =
        diagnostic.key().isEmpty()
            ? diagnostic.message()
            : diagnostic.key() + ": " + diagnostic.message();
    return Finding.error(message, "Correct it at " + diagnostic.origin() + ".");
  }

  private void startCheck(String subject, Supplier<List<Finding>> check) {
    var timeoutFinding =
        Finding.error(
            "timed out after " + TIMEOUT.toSeconds() + " s", "Check the network and the URL.");
    pendingChecks.put(
        subject,
        CompletableFuture.supplyAsync(check, Thread::startVirtualThread)
            .exceptionally(failure ->
                List.of(
                    Finding.error(
                        "the check failed: " + failure.getCause(), "Check its settings.")))
            .completeOnTimeout(List.of(timeoutFinding), TIMEOUT.toSeconds(), TimeUnit.SECONDS));
  }

  private List<CheckResult> awaitResults() {
    var checks = new ArrayList<CheckResult>();
    Scrubber scrubber = installation.getScrubber();
    pendingChecks.forEach((subject, findings) -> {
      for (Finding finding : findings.join()) {
        checks.add(
            new CheckResult(
                subject,
                new Finding(
                    finding.level(),
                    scrubber.scrub(finding.message()),
                    scrubber.scrub(finding.fix()))));
      }
    });
    return checks;
  }
}
