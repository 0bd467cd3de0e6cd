package dev.laneway.store.api;

import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import java.time.Instant;
import java.util.List;

/** Pairing requests and approved senders. Sender ids have the form {@code <channel>:<id>}. */
public interface PairingTable {
  /** An unpaired sender's request, with the message that runs if it is approved. */
  record Request(String code, Instant expiresAt, AdmittedMessage firstMessage) {}

  /** An approved sender. */
  record PairedSender(AccountId account, String senderId, String senderName, Instant approvedAt) {}

  /** Returns all requests, including expired ones, in order of expiry. */
  List<Request> listRequests();

  void addRequest(Request request);

  void removeRequest(String code);

  boolean isPaired(AccountId account, String senderId);

  /** {@linkplain Tables Prefetches} {@link #isPaired}. */
  default void prefetchPaired(AccountId account, String senderId) {}

  /** Returns all approved senders, in order of approval. */
  List<PairedSender> listPaired();

  /** Adds an approved sender, or replaces the entry for that account and sender. */
  void addPaired(PairedSender paired);

  void removePaired(AccountId account, String senderId);
}
