package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InteractionOutlet;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.ExecutionOptions;
import java.util.List;

/**
 * Sends a row's text to its chat, or through the private reply path of the slash command that it
 * answers.
 */
final class ReplyPaths {
  private ReplyPaths() {}

  /**
   * Sends the reply to a slash command, or its refusal, privately. An agent's answer to one is
   * private only if the chat rejects it. Runs outside the writer thread.
   *
   * @return the platform message id, which is empty for a private reply
   */
  static String sendText(
      Outlet outlet,
      Store store,
      OutboxRow row,
      Envelope envelope,
      Chunk chunk,
      List<Button> buttons)
      throws ChannelException, InterruptedException {
    String requestId = row.inReplyTo();
    InteractionOutlet interactions = outlet.interactions().orElse(null);
    if (requestId == null || interactions == null || !interactions.isInteraction(requestId)) {
      return sendToChat(outlet, envelope, chunk, buttons);
    }
    if (isAgentAnswer(store, row)) {
      try {
        return sendToChat(outlet, envelope, chunk, buttons);
      } catch (ChannelException e) {
        if (!(e.failure() instanceof Failure.Rejected)) {
          throw e;
        }
      }
    }
    interactions.sendPrivateReply(requestId, envelope, chunk, buttons);
    return "";
  }

  private static String sendToChat(
      Outlet outlet, Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException {
    return buttons.isEmpty()
        ? outlet.send(envelope, chunk)
        : outlet.buttons().orElseThrow().sendButtons(envelope, chunk, buttons);
  }

  private static boolean isAgentAnswer(Store store, OutboxRow row) {
    return store
        .read(tables -> tables.messages().find(row.messageNumber()))
        .filter(request ->
            request.options().kind() == ExecutionOptions.Kind.PROMPT
                && request.toStatus().outcome() != Outcome.REFUSED)
        .isPresent();
  }
}
