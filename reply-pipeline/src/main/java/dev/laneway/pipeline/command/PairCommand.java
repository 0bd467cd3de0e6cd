package dev.laneway.pipeline.command;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.PairingControl;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.model.MessageSource;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The {@code /pair} command, with which an owner decides a pairing request. */
public final class PairCommand implements ChatCommandSource {
  private final PairingControl pairing;

  public PairCommand(PairingControl pairing) {
    this.pairing = pairing;
  }

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of(
            "pair", "approve|reject <code>", "Admit or reject a new sender", this::decideRequest));
  }

  private ChatCommand.Reply decideRequest(ChatCommand.Invocation invocation) {
    if (!invocation.source().role().isOwner()) {
      return invocation.createOwnersOnlyReply("Deciding a pairing request");
    }
    String[] arguments = invocation.arguments().split("\\s+", 3);
    String action = arguments[0].toLowerCase(Locale.ROOT);
    if (arguments.length != 2 || !(action.equals("approve") || action.equals("reject"))) {
      return new ChatCommand.Reply(
          "Send `/pair approve` or `/pair reject`, followed by the sender's pairing code.");
    }
    boolean approves = action.equals("approve");
    String code = arguments[1];
    Optional<MessageSource> sender =
        approves
            ? pairing.approve(invocation.transaction(), code)
            : pairing.reject(invocation.transaction(), code);
    return new ChatCommand.Reply(
        sender
            .map(source ->
                (approves ? "Admitted " : "Rejected ")
                    + Excerpts.toCodeSpan(source.senderId())
                    + ".")
            .orElseGet(() ->
                "No pairing request has the code %s; it may have expired."
                    .formatted(Excerpts.toCodeSpan(code))));
  }
}
