package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.admin.AdminViews;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.why.TextFormats;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "pairing", description = "Approve, reject or revoke the pairing of senders.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PairingCommand implements Runnable {
  private static final String CODE_DESCRIPTION =
      "The pairing code, optionally preceded by a channel id.";

  private final Installation installation;
  @Mixin CommandOutput defaultOutput;

  PairingCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    list(defaultOutput);
  }

  @Command(description = "List pending pairing requests and paired senders. This is the default.")
  void list(@Mixin CommandOutput output) {
    AdminViews.Pairings pairings =
        ReadOnlyStore.read(installation, tables -> AdminViews.readPairings(tables, Instant.now()))
            .orElseGet(() -> new AdminViews.Pairings(List.of(), List.of()));
    output.print(
        pairings,
        () ->
            TableFormatter.format(
                    pairings.requests(),
                    "There are no pending pairing requests.",
                    "code",
                    "senderId",
                    "senderName",
                    "expiresAt",
                    "excerpt")
                + "\n\n"
                + (pairings.paired().isEmpty() ? "" : "Paired:\n")
                + TableFormatter.format(
                    pairings.paired(),
                    "There are no paired senders.",
                    "senderId",
                    "senderName",
                    "account",
                    "approvedAt"));
  }

  @Command(description = "Approve a pairing request. The sender's first message then runs.")
  void approve(
      @Parameters(
              arity = "1..2",
              paramLabel = "CODE",
              hideParamSyntax = true,
              description = CODE_DESCRIPTION)
          List<String> arguments,
      @Mixin CommandOutput output) {
    JsonNode response = submitDecision("pairing.approve", arguments);
    output.print(
        response, "Approved " + formatSender(response) + ". Their first message runs now.");
  }

  @Command(
      description = "Reject a pairing request. The sender is not notified, and can request again.")
  void reject(
      @Parameters(
              arity = "1..2",
              paramLabel = "CODE",
              hideParamSyntax = true,
              description = CODE_DESCRIPTION)
          List<String> arguments,
      @Mixin CommandOutput output) {
    JsonNode response = submitDecision("pairing.reject", arguments);
    output.print(response, "Rejected the request of " + formatSender(response) + ".");
  }

  @Command(description = "Revoke a sender's pairing, and cancel their unfinished messages.")
  void revoke(
      @Parameters(paramLabel = "SENDER", description = "The sender id, such as telegram:123.")
          String sender,
      @Mixin CommandOutput output) {
    JsonNode response =
        AdminClient.callOnce(installation, "pairing.revoke", Map.of("sender", sender));
    output.print(
        response,
        "Revoked %s, and cancelled %s."
            .formatted(
                formatSender(response),
                TextFormats.formatCount(response.path("cancelled").asLong(), "message")));
  }

  private JsonNode submitDecision(String method, List<String> arguments) {
    if (arguments.size() > 1
        && !installation
            .getPlugins()
            .getChannels()
            .containsKey(arguments.getFirst().toLowerCase(Locale.ROOT))) {
      throw new OperatorException(
          arguments.getFirst() + " is not a channel id. Pass one code at a time.");
    }
    return AdminClient.callOnce(installation, method, Map.of("code", arguments.getLast()));
  }

  private static String formatSender(JsonNode response) {
    return TextFormats.formatSender(
        response.path("senderName").asText(), response.path("senderId").asText());
  }
}
