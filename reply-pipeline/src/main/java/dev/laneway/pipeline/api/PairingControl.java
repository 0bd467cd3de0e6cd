package dev.laneway.pipeline.api;

import dev.laneway.store.model.MessageSource;
import java.util.Optional;

/** Decides pairing requests. Each result is the request's sender, or empty for an unknown code. */
public interface PairingControl {
  /** The rejection reason that is logged for a sender who has a pending request. */
  String NOT_PAIRED = "the sender is not paired";

  /** Pairs the sender and runs the message that was stored with the request. */
  Optional<MessageSource> approve(Transaction transaction, String code);

  Optional<MessageSource> reject(Transaction transaction, String code);
}
