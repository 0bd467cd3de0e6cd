package dev.laneway.pipeline.admit;

import dev.laneway.pipeline.api.PairingControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.owner.OwnerNotifier;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.PairingTable;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.MessageSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and approves the pairing requests of unknown senders. A request retains one message and
 * expires after one hour.
 */
public final class PairingService {

  private static final Logger log = LoggerFactory.getLogger(PairingService.class);
  private static final Duration REQUEST_TTL = Duration.ofHours(1);
  private static final int MAX_PENDING_PER_ACCOUNT = 50;
  private static final int CODE_LENGTH = 8;

  /** Excludes the ambiguous characters I, O, 0 and 1. */
  private static final String CODE_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

  private final RandomGenerator random;
  private final Predicate<String> isCommand;
  private final OwnerNotifier owners;

  public PairingService(RandomGenerator random, Predicate<String> isCommand, OwnerNotifier owners) {
    this.random = random;
    this.isCommand = isCommand;
    this.owners = owners;
  }

  /** Returns the unexpired requests, and deletes the expired ones. */
  public List<PairingTable.Request> listPending(Transaction transaction) {
    List<PairingTable.Request> pending = new ArrayList<>();
    for (PairingTable.Request request : transaction.tables().pairing().listRequests()) {
      if (request.expiresAt().isAfter(transaction.now())) {
        pending.add(request);
      } else {
        deleteRequest(transaction, request.code());
      }
    }
    return pending;
  }

  /**
   * Pairs the sender who has {@code code}, and returns the retained message. Returns empty if the
   * code is unknown or expired.
   */
  public Optional<AdmittedMessage> approveRequest(Transaction transaction, String code) {
    Optional<AdmittedMessage> firstMessage = removeRequest(transaction, code);
    firstMessage
        .map(AdmittedMessage::source)
        .ifPresent(source ->
            transaction
                .tables()
                .pairing()
                .addPaired(
                    new PairingTable.PairedSender(
                        source.account(),
                        source.senderId(),
                        source.senderName(),
                        transaction.now())));
    return firstMessage;
  }

  /** Deletes the pending request with this {@code code}, and returns its stored message. */
  public Optional<AdmittedMessage> removeRequest(Transaction transaction, String code) {
    Optional<PairingTable.Request> match =
        listPending(transaction).stream()
            .filter(request -> request.code().equalsIgnoreCase(code.strip()))
            .findFirst();
    match.ifPresent(request -> deleteRequest(transaction, request.code()));
    return match.map(PairingTable.Request::firstMessage);
  }

  /**
   * Rejects a message from an unpaired sender, and creates a pairing request if the sender has
   * none.
   */
  Rejection requestPairing(Transaction transaction, AdmittedMessage admitted) {
    MessageSource source = admitted.source();
    List<PairingTable.Request> accountRequests =
        listPending(transaction).stream()
            .filter(request -> request.firstMessage().source().account().equals(source.account()))
            .toList();
    for (PairingTable.Request request : accountRequests) {
      if (request.firstMessage().source().senderId().equals(source.senderId())) {
        // Some clients send /start first, so a retained command is replaced by the first
        // non-command message.
        if (isCommand.test(request.firstMessage().content().text())
            && !isCommand.test(admitted.content().text())) {
          transaction.tables().pairing().removeRequest(request.code());
          transaction
              .tables()
              .pairing()
              .addRequest(new PairingTable.Request(request.code(), request.expiresAt(), admitted));
        }
        return createRejection(request.code(), "");
      }
    }
    if (accountRequests.size() >= MAX_PENDING_PER_ACCOUNT) {
      return new Rejection(
          "the sender is not paired, and "
              + MAX_PENDING_PER_ACCOUNT
              + " pairing requests are already pending",
          "Approve some with `laneway pairing approve`, or add the sender to allowFrom.",
          "");
    }
    StringBuilder codeBuilder = new StringBuilder();
    random
        .ints(CODE_LENGTH, 0, CODE_ALPHABET.length())
        .forEach(i -> codeBuilder.append(CODE_ALPHABET.charAt(i)));
    String code = codeBuilder.toString();
    transaction
        .tables()
        .pairing()
        .addRequest(new PairingTable.Request(code, transaction.now().plus(REQUEST_TTL), admitted));
    askOwners(transaction, source, code);
    transaction.afterCommit(() ->
        log.info(
            "Pairing request from {}; to approve it, run: laneway pairing approve {}",
            source.senderId(),
            code));
    return createRejection(
        code,
        """
        This bot does not know you yet. Your pairing code is `%s`, and your id is `%s`.

        Ask its operator to run `laneway pairing approve %s` within an hour. \
        Your first message is then answered; others until then are not kept.\
        """
            .formatted(code, source.senderId(), code));
  }

  private void deleteRequest(Transaction transaction, String code) {
    transaction.tables().pairing().removeRequest(code);
    owners.closeRequest(transaction, formatTopic(code));
  }

  private void askOwners(Transaction transaction, MessageSource source, String code) {
    String title =
        "%s, with the id %s, asks to use this bot."
            .formatted(
                source.senderName().isBlank()
                    ? "A sender"
                    : Excerpts.toCodeSpan(source.senderName()),
                Excerpts.toCodeSpan(source.senderId()));
    owners.sendRequest(
        transaction,
        owners.listOwnerChats(transaction),
        "%s\n\nReply `/pair approve %s` or `/pair reject %s`.".formatted(title, code, code),
        new ButtonMenu(
            formatTopic(code),
            title,
            List.of(
                new ButtonMenu.Option("Admit", "/pair approve " + code, Button.Style.PRIMARY),
                new ButtonMenu.Option("Reject", "/pair reject " + code, Button.Style.DANGER)),
            transaction.now().plus(REQUEST_TTL)));
  }

  private static String formatTopic(String code) {
    return "pairing:" + code;
  }

  private static Rejection createRejection(String code, String reply) {
    return new Rejection(
        PairingControl.NOT_PAIRED, "Run `laneway pairing approve " + code + "`.", reply);
  }
}
