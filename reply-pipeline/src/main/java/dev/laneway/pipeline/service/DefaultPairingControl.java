package dev.laneway.pipeline.service;

import dev.laneway.pipeline.admit.PairingService;
import dev.laneway.pipeline.api.PairingControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.SessionRequest;
import java.util.List;
import java.util.Optional;

/** Implements {@link PairingControl}, and submits an approved sender's stored message. */
public final class DefaultPairingControl implements PairingControl {
  private final PairingService pairing;
  private final SessionRequestHandler requests;

  public DefaultPairingControl(PairingService pairing, SessionRequestHandler requests) {
    this.pairing = pairing;
    this.requests = requests;
  }

  @Override
  public Optional<MessageSource> approve(Transaction transaction, String code) {
    Optional<AdmittedMessage> firstMessage = pairing.approveRequest(transaction, code);
    firstMessage.ifPresent(message ->
        requests.executeOrForward(
            transaction, message.sessionKey(), new SessionRequest.Deliver(message, List.of())));
    return firstMessage.map(AdmittedMessage::source);
  }

  @Override
  public Optional<MessageSource> reject(Transaction transaction, String code) {
    return pairing.removeRequest(transaction, code).map(AdmittedMessage::source);
  }
}
