package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.app.cli.TerminalReport.Style;
import dev.laneway.app.client.AdminClient;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.admin.AdminViews;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.why.TextFormats;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description = "Show the channels, the lanes and the backlog.",
    footer = {
      "",
      "Exit codes: 0 healthy, 1 a channel, a provider, sending, the database or the",
      "configuration is failing, 3 no gateway is running."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Callable<Integer> {
  /** The LSB status code for a service that is not running. */
  private static final int EXIT_NOT_RUNNING = 3;

  private static final int NAME_WIDTH = 20;
  private static final int MAX_LISTED_MESSAGES = 5;

  private final Installation installation;
  @Mixin CommandOutput output;

  StatusCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public Integer call() {
    OptionalInt port = installation.getStateDirectory().findRunningPort();
    if (port.isEmpty()) {
      AdminViews.Backlog backlog =
          ReadOnlyStore.read(installation, tables -> AdminViews.readBacklog(tables, Instant.now()))
              .orElse(AdminViews.Backlog.NONE);
      JsonNode status =
          new ObjectMapper().valueToTree(Map.of("running", false, "backlog", backlog));
      output.print(
          status,
          report ->
              appendBacklog(
                  status,
                  report
                      .add(
                          Style.RED,
                          AdminClient.formatNotRunningMessage(installation.getStateDirectory()))
                      .endLine()));
      return EXIT_NOT_RUNNING;
    }
    JsonNode status =
        ((ObjectNode) AdminClient.callOnce(installation, "admin.status", Map.of()))
            .put("running", true);
    output.print(
        status,
        report -> {
          report
              .add(Style.BOLD, "Laneway " + status.path("version").asText())
              .add(
                  " on port "
                      + port.getAsInt()
                      + ", up "
                      + formatElapsed(status, status.path("startedAt")))
              .endLine();
          for (JsonNode problem : status.path("problems")) {
            problem.asText().lines().forEach(line -> report.add(Style.RED, line).endLine());
          }
          appendNodes(status, report);
          appendChannels(status, report);
          appendLanes(status, report);
          appendBacklog(status, report);
        });
    boolean failing =
        status
            .path("channels")
            .valueStream()
            .anyMatch(channel -> channel.path("state").asText().equals("failing"));
    return failing || !status.path("problems").isEmpty() ? 1 : 0;
  }

  private static void appendNodes(JsonNode status, TerminalReport report) {
    if (status.has("nodes")) {
      appendHeading(report, "Nodes");
      for (JsonNode node : status.path("nodes")) {
        startRow(report, node.path("name").asText())
            .add("connected for " + formatElapsed(status, node.path("connectedAt")))
            .endLine();
      }
    }
  }

  private static void appendChannels(JsonNode status, TerminalReport report) {
    appendHeading(report, "Channels");
    for (JsonNode channel : status.path("channels")) {
      String account = channel.path("account").asText();
      startRow(
          report,
          channel.path("channel").asText() + (account.equals("default") ? "" : "/" + account));
      String elapsed = formatElapsed(status, channel.path("since"));
      switch (channel.path("state").asText()) {
        case "alive" -> report.add(Style.GREEN, "receiving");
        case "standby" -> report.add("another node receives");
        case "starting" -> report.add(Style.YELLOW, "starting, for " + elapsed);
        default ->
            report.add(
                Style.RED, "failing for " + elapsed + ": " + channel.path("problem").asText());
      }
      report.endLine();
      if (!channel.path("fix").asText().isEmpty()) {
        startRow(report, "").add(Style.YELLOW, "→ ").add(channel.path("fix").asText()).endLine();
      }
    }
  }

  private static void appendLanes(JsonNode status, TerminalReport report) {
    appendHeading(report, "Lanes");
    for (JsonNode lane : status.path("lanes")) {
      int running = lane.path("running").asInt();
      int waiting = lane.path("waiting").asInt();
      if (running + waiting > 0 || lane.path("name").asText().equals("main")) {
        startRow(report, lane.path("name").asText())
            .add(
                running
                    + " of "
                    + lane.path("cap")
                    + " permits in use"
                    + (waiting == 0 ? "" : ", " + waiting + " waiting"))
            .endLine();
        appendMessages(status, lane.path("runningWork"), report);
        appendMessages(status, lane.path("waitingWork"), report);
      }
    }
    if (status.path("suspended").asInt() > 0) {
      startRow(report, "suspended")
          .add(
              Style.YELLOW,
              TextFormats.formatCount(status.path("suspended").asInt(), "session")
                  + " waiting for a provider")
          .endLine();
    }
    JsonNode queued = status.path("queued");
    if (queued.path("count").asInt() > 0) {
      startRow(report, "session queues").add(queued.path("count") + " waiting").endLine();
      appendMessages(status, queued.path("work"), report);
    }
  }

  private static void appendMessages(JsonNode status, JsonNode items, TerminalReport report) {
    for (JsonNode item : items.valueStream().limit(MAX_LISTED_MESSAGES).toList()) {
      report
          .add("    ")
          .addCell(Style.FAINT, "#" + item.path("number"), NAME_WIDTH - 2)
          .add(
              Style.FAINT,
              item.path("phase").asText()
                  + " for "
                  + formatElapsed(status, item.path("since"))
                  + "  ")
          .add(
              Excerpts.truncateToLine(item.path("senderName").asText(), 20)
                  + ": "
                  + Excerpts.truncateToLine(item.path("excerpt").asText(), 40))
          .endLine();
    }
  }

  private static void appendBacklog(JsonNode status, TerminalReport report) {
    JsonNode backlog = status.path("backlog");
    appendHeading(report, "Backlog");
    appendCount(
        report,
        "messages",
        backlog.path("unfinished").asLong(),
        "without an outcome yet",
        "laneway why --list 20");
    appendCount(
        report,
        "pairing requests",
        backlog.path("pairingRequests").asLong(),
        "awaiting approval",
        "laneway pairing list");
    JsonNode sends = backlog.path("sends");
    appendCount(
        report,
        "unsent replies",
        sends.path("pending").asLong() + sends.path("uncertain").asLong(),
        "pending",
        "laneway outbox list");
    appendCount(
        report,
        "failed replies",
        sends.path("undeliverable").asLong(),
        "to retry or discard",
        "laneway outbox list");
  }

  private static void appendCount(
      TerminalReport report, String name, long count, String description, String command) {
    startRow(report, name);
    if (count == 0) {
      report.add(Style.FAINT, "none");
    } else {
      report.addCell(Style.YELLOW, count + " " + description, 30).add(Style.FAINT, command);
    }
    report.endLine();
  }

  private static void appendHeading(TerminalReport report, String title) {
    report.endLine().add(Style.BOLD, title).endLine();
  }

  private static TerminalReport startRow(TerminalReport report, String name) {
    return report.add("  ").addCell(Style.PLAIN, name, NAME_WIDTH);
  }

  private static String formatElapsed(JsonNode status, JsonNode since) {
    return TextFormats.formatDuration(
        Duration.ofMillis(status.path("now").asLong() - since.asLong()));
  }
}
