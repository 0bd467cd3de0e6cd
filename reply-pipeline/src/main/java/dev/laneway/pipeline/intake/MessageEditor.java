package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.pipeline.command.QueueCommands;
import dev.laneway.pipeline.queue.CancellationService;
import dev.laneway.pipeline.session.Session;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.Optional;
import java.util.function.Supplier;

/** Validates an edit of a stored message, and applies it or logs why it was rejected. */
public final class MessageEditor {
  private final CommandRegistry commands;
  private final CancellationService cancellations;
  private final RejectionRecorder rejections;
  private final Supplier<PipelineSettings> settings;

  public MessageEditor(
      CommandRegistry commands,
      CancellationService cancellations,
      RejectionRecorder rejections,
      Supplier<PipelineSettings> settings) {
    this.commands = commands;
    this.cancellations = cancellations;
    this.rejections = rejections;
    this.settings = settings;
  }

  /** Returns true if the message's text was replaced. */
  boolean applyEdit(Transaction transaction, Session session, StoredMessage message, String text) {
    Optional<String> prompt =
        commands.findMatch(text).map(QueueCommands::extractPrompt).orElse(Optional.of(text));
    String reason;
    if (prompt.isEmpty()) {
      reason = "an edit cannot give a command";
    } else if (text.length() > settings.get().limits().messageChars()) {
      reason = "the edit is longer than limits.messageChars";
    } else if (message.content().withText(prompt.get()).isEmpty()) {
      reason = "the edited message is empty";
    } else if (cancellations.edit(transaction, session, message, prompt.get())) {
      return true;
    } else {
      reason = "it edits message " + message.number() + ", which was no longer waiting";
    }
    // Platforms also report edits that do not change the text, such as a new link preview.
    if (!prompt.orElse(text).equals(message.content().text())) {
      MessageSource editSource = message.source().withId(message.source().id() + "/edit");
      rejections.recordRejection(
          transaction,
          new AdmittedMessage(message.sessionKey(), editSource, message.content()),
          new Rejection(reason, "Send it as a new message.", ""));
    }
    return false;
  }
}
