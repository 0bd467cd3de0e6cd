package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.installation.Installation;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "open",
    description = "Print a new admin login link for the web chat and the dashboard.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class OpenCommand implements Runnable {
  private final Installation installation;
  @Mixin CommandOutput output;

  OpenCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    JsonNode link = AdminClient.callOnce(installation, "auth.link", Map.of());
    output.print(link, link.path("url").asText());
    output.printHint(
        "The link is single-use and expires at "
            + TerminalReport.formatTimestamp(link.path("expiresAt").asLong())
            + ".");
  }
}
