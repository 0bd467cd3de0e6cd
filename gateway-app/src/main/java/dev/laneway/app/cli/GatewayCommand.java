package dev.laneway.app.cli;

import static java.util.stream.Collectors.joining;

import dev.laneway.app.logging.Logging;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.Gateway;
import dev.laneway.runtime.config.AgentConfig;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoggingConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.Version;
import dev.laneway.server.GatewayServer;
import dev.laneway.store.api.StoreException;
import java.io.PrintWriter;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "gateway", description = "Run the gateway until it is stopped.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GatewayCommand implements Callable<Integer> {
  private final Installation installation;

  @Spec CommandSpec command;

  @Option(
      names = "--model",
      paramLabel = "PROVIDER/NAME",
      description = "The model; overrides agents.defaults.model.")
  @Nullable String model;

  @Option(names = "--port", paramLabel = "PORT", description = "The port; overrides gateway.port.")
  @Nullable String port;

  @Option(
      names = "--bind",
      paramLabel = "loopback|lan",
      description = "The listen address; overrides gateway.bind.")
  @Nullable String bind;

  @Option(
      names = {"-v", "--verbose"},
      description = "Log at debug level, including each message's outcome.")
  boolean verbose;

  @Option(names = "--json", description = "Log one JSON object per line.")
  boolean json;

  GatewayCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public Integer call() {
    return runGateway(command.commandLine().getOut());
  }

  /** Runs the gateway until the process exits, or throws its fatal error. */
  int runGateway(PrintWriter out) {
    ConfigLoader loader =
        new ConfigLoader(installation)
            .withOverride("--model", "agents.defaults.model", model)
            .withOverride("--port", "gateway.port", port)
            .withOverride("--bind", "gateway.bind", bind)
            .withOverride("--verbose", "logging.level", verbose ? "debug" : null)
            .withOverride("--json", "logging.format", json ? "json" : null);
    Gateway gateway =
        Gateway.start(
            installation,
            loader,
            Time.system(),
            logging -> Logging.configure(logging, installation.getScrubber()));
    Runtime.getRuntime().addShutdownHook(new Thread(gateway::close, "shutdown"));
    printBanner(gateway, out);
    // The shutdown hook closes the gateway when the process exits.
    throw gateway.getFatalError().toCompletableFuture().join();
  }

  private void printBanner(Gateway gateway, PrintWriter out) {
    Config config = gateway.getConfig().get();
    String url = gateway.getServer().getUrl();
    boolean hasWebChat =
        config.channels().stream().anyMatch(ChannelAccount::usesServerAuthentication);
    if (config.logging().format() == LoggingConfig.Format.JSON) {
      // JSON logs are typically retained by a collector, so the login URL is omitted.
      LoggerFactory.getLogger(Gateway.class)
          .info("Laneway {} is running at {}", Version.get(), url);
      return;
    }
    var lines = new StringJoiner("\n", "\n", "\n");
    lines.add("Laneway " + Version.get() + " is running.").add("");
    config
        .agents()
        .resolveAgentsById()
        .forEach((id, agent) -> lines.add("  Agent     " + id + ": " + describeAgent(agent)));
    lines.add(
        "  Channels  "
            + config.channels().stream()
                .map(ChannelAccount::getDisplayName)
                .collect(joining(", ")));
    lines.add("  State     " + installation.getStateDirectory().root());
    lines.add("");
    lines.add(hasWebChat ? formatLoginHint(gateway.getServer()) : "Listening at " + url);
    out.println(lines);
  }

  /** Returns the login URL, or only the server URL if the store cannot save a login code. */
  private static String formatLoginHint(GatewayServer server) {
    try {
      return "Open this link to chat. It is single-use; `laneway open` creates another.\n\n  "
          + server.createOperatorLink();
    } catch (CompletionException | StoreException e) {
      return "Listening at "
          + server.getUrl()
          + "; `laneway open` prints a login link once the database is writable.";
    }
  }

  private static String describeAgent(AgentConfig agent) {
    if (agent.runtime() != null && agent.model() == null) {
      return agent.runtime().getType();
    }
    return agent.listModels().isEmpty()
        ? "the demo model (not an LLM); choose a model with `laneway init` or --model"
        : String.join(", then ", agent.listModels());
  }
}
