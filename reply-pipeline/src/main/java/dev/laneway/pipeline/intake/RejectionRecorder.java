package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a rejected message to the rejection log, and sends the rejection's reply if it has one.
 */
public final class RejectionRecorder {
  private static final Logger log = LoggerFactory.getLogger(RejectionRecorder.class);
  private static final int MAX_LOGGED_ID_LENGTH = 512;

  private final DeliveryService delivery;

  public RejectionRecorder(DeliveryService delivery) {
    this.delivery = delivery;
  }

  /** Rejects a forwarded message whose processing threw {@code cause}, and tells its sender. */
  public void recordFailedDelivery(
      Transaction transaction, AdmittedMessage message, RuntimeException cause) {
    recordRejection(
        transaction,
        message,
        new Rejection(
            "processing it failed with " + cause.getClass().getSimpleName(),
            "The gateway's log has the stack trace.",
            "That message could not be processed."));
  }

  void recordRejection(Transaction transaction, AdmittedMessage message, Rejection rejection) {
    MessageSource source = message.source();
    addLogEntry(transaction, source, rejection);
    if (!rejection.reply().isEmpty()) {
      delivery.sendNotice(
          transaction,
          new DeliveryTarget(message.sessionKey(), 0, source, true),
          rejection.reply());
    }
  }

  /** Logs a message that admission could not process. Any part of {@code message} may be null. */
  void recordUnprocessable(
      Transaction transaction, AccountId account, InboundMessage message, Rejection rejection) {
    Optional<Sender> sender = Optional.ofNullable(message.sender());
    var source =
        new MessageSource(
            account,
            Address.of(Optional.ofNullable(message.address()).map(Address::chat).orElse("")),
            Objects.requireNonNullElse(message.id(), ""),
            account.qualifySenderId(truncateId(sender.map(Sender::id).orElse(""))),
            sender.map(Sender::name).orElse(""),
            Role.MEMBER,
            message.conversation() instanceof Conversation.Room);
    addLogEntry(transaction, source, rejection);
  }

  private static void addLogEntry(
      Transaction transaction, MessageSource source, Rejection rejection) {
    var truncated =
        new MessageSource(
            source.account(),
            new Address(truncateId(source.address().chat()), source.address().thread()),
            truncateId(source.id()),
            source.senderId(),
            truncateId(source.senderName()),
            source.role(),
            source.isGroup());
    transaction
        .tables()
        .rejections()
        .add(
            new RejectionLog.Rejection(
                transaction.now(), truncated, rejection.reason(), rejection.remediation()));
    log.debug(
        "Rejected a message from {}: {}. {}",
        source.senderId(),
        rejection.reason(),
        rejection.remediation());
  }

  private static String truncateId(String id) {
    return Excerpts.truncateToLine(id, MAX_LOGGED_ID_LENGTH);
  }
}
