package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.installation.Installation;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "invite",
    description = "Create a web chat link for a guest, who sees only their own sessions.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InviteCommand implements Runnable {
  private final Installation installation;

  @Parameters(paramLabel = "NAME", description = "The guest's name.")
  List<String> name = List.of();

  @Mixin CommandOutput defaultOutput;

  InviteCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    if (name.isEmpty()) {
      throw defaultOutput.createUsageError("Missing NAME: the name of the guest");
    }
    JsonNode invite =
        AdminClient.callOnce(
            installation, "invites.create", Map.of("name", String.join(" ", name)));
    defaultOutput.print(invite, invite.path("url").asText());
    defaultOutput.printHint(
        "Send this link to "
            + invite.path("name").asText()
            + ". It cannot be shown again, and is valid until it is revoked.");
  }

  @Command(description = "List the invitations.")
  void list(@Mixin CommandOutput output) {
    JsonNode invites = AdminClient.callOnce(installation, "invites.list", Map.of()).path("invites");
    output.print(
        invites,
        () ->
            TableFormatter.format(invites, "There are no invitations.", "id", "name", "createdAt"));
  }

  @Command(
      description =
          "Revoke an invitation, and cancel the guest's unfinished messages. Sessions are kept.")
  void revoke(
      @Parameters(arity = "1..*", paramLabel = "NAME", description = "The invitation's name or id.")
          List<String> words,
      @Mixin CommandOutput output) {
    JsonNode invite =
        AdminClient.callOnce(
            installation, "invites.revoke", Map.of("name", String.join(" ", words)));
    output.print(invite, "Revoked the invitation of " + invite.path("name").asText() + ".");
  }
}
