package dev.laneway.app.cli;

import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.admin.AdminViews;
import dev.laneway.runtime.installation.Installation;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "outbox", description = "List, retry or discard undelivered replies.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class OutboxCommand implements Runnable {
  private static final int DEFAULT_LIMIT = 100;
  private static final String SEND_DESCRIPTION = "The send's number, from `outbox list`.";
  private static final int MAX_LIMIT = 100_000;

  private final Installation installation;
  @Mixin CommandOutput defaultOutput;

  OutboxCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    list(DEFAULT_LIMIT, defaultOutput);
  }

  @Command(
      description = "List the pending, uncertain and undeliverable sends. This is the default.")
  void list(
      @Option(
              names = {"-n", "--limit"},
              paramLabel = "COUNT",
              defaultValue = "" + DEFAULT_LIMIT,
              description =
                  "The maximum number of rows, oldest first (default: " + DEFAULT_LIMIT + ").")
          int limit,
      @Mixin CommandOutput output) {
    int maxRows = output.requireInRange("--limit", limit, MAX_LIMIT);
    List<AdminViews.OutboxEntry> sends =
        ReadOnlyStore.read(installation, tables -> AdminViews.listOutboxEntries(tables, 0, maxRows))
            .orElse(List.of());
    output.print(
        sends,
        () ->
            TableFormatter.format(
                    sends,
                    "There are no pending or failed sends.",
                    "number",
                    "message",
                    "channel",
                    "chat",
                    "state",
                    "attempts",
                    "lastError")
                + (sends.size() == maxRows ? "\nThere may be more; see --limit." : ""));
  }

  @Command(description = "Retry a send, for up to 24 more hours.")
  void retry(
      @Parameters(paramLabel = "SEND", description = SEND_DESCRIPTION) long number,
      @Mixin CommandOutput output) {
    output.print(
        AdminClient.callOnce(installation, "outbox.retry", Map.of("number", number)),
        "Send " + number + " will be retried.");
  }

  @Command(description = "Discard a send, which unblocks its chat's later replies.")
  void discard(
      @Parameters(paramLabel = "SEND", description = SEND_DESCRIPTION) long number,
      @Mixin CommandOutput output) {
    output.print(
        AdminClient.callOnce(installation, "outbox.discard", Map.of("number", number)),
        "Discarded send " + number + ".");
  }
}
