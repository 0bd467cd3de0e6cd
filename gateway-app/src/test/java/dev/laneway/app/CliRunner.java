package dev.laneway.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laneway.app.cli.Cli;
import dev.laneway.app.logging.Logging;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.Gateway;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.installation.Installation;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.Stream;

/** Runs CLI commands on a gateway's state directory, in this JVM to avoid the start-up time. */
public record CliRunner(GatewayProcess gateway) {
  public GatewayProcess.CommandResult run(String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode =
        Cli.create(createInstallation(), arguments)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments);
    return new GatewayProcess.CommandResult(exitCode, out.toString(), err.toString());
  }

  public String runSuccessfully(String... arguments) {
    GatewayProcess.CommandResult result = run(arguments);
    assertThat(result.exitCode()).as(result.stderr()).isZero();
    return result.stdout();
  }

  public String runExpectingFailure(String... arguments) {
    GatewayProcess.CommandResult result = run(arguments);
    assertThat(result.exitCode()).as(result.stdout() + result.stderr()).isEqualTo(1);
    return result.stderr();
  }

  public JsonNode runAsJson(String... arguments) throws IOException {
    return new ObjectMapper()
        .readTree(
            runSuccessfully(
                Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new)));
  }

  /** Starts the gateway in this JVM, for tests that need neither process signals nor its log. */
  public Gateway startGateway() {
    Installation installation = createInstallation();
    return Gateway.start(
        installation,
        new ConfigLoader(installation),
        Time.system(),
        logging -> Logging.configure(logging, installation.getScrubber()));
  }

  private Installation createInstallation() {
    return new Installation(
        Map.of("LANEWAY_STATE_DIR", gateway.getStateDirectory().toString()),
        gateway.getStateDirectory());
  }
}
