package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.PairingControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.PairingTable;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Serves the {@code pairing.*} methods. */
final class PairingMethods implements GatewayComponent {
  /** Its id completes the recorded reason "it was cancelled by …". */
  private static final Requester REVOKER =
      new Requester("an operator, who revoked its sender's pairing", true);

  record CodeParams(String code) {}

  record SenderParams(String sender) {}

  record SenderSummary(String senderId, String senderName) {}

  record RevocationResult(String senderId, String senderName, long cancelled) {}

  private record Removal(PairingTable.PairedSender paired, List<StoredMessage> unfinished) {}

  private final AdminMethodRegistrar methods;
  private final TransactionLoop loop;
  private final PairingControl pairing;
  private final RevocationHandler revocations;
  private final Time time;

  PairingMethods(
      AdminMethodRegistrar methods,
      TransactionLoop loop,
      PairingControl pairing,
      RevocationHandler revocations,
      Time time) {
    this.methods = methods;
    this.loop = loop;
    this.pairing = pairing;
    this.revocations = revocations;
    this.time = time;
  }

  @Override
  public void registerEndpoints() {
    methods.registerMethod(
        "pairing.list",
        AdminMethodRegistrar.NoParams.class,
        _ -> methods.readAsync(tables -> AdminViews.readPairings(tables, time.instant())));
    methods.registerMethod(
        "pairing.approve",
        CodeParams.class,
        params ->
            toSenderSummary(
                params.code(),
                loop.call(transaction -> pairing.approve(transaction, params.code()))));
    methods.registerMethod(
        "pairing.reject",
        CodeParams.class,
        params ->
            toSenderSummary(
                params.code(),
                loop.call(transaction -> pairing.reject(transaction, params.code()))));
    methods.registerMethod(
        "pairing.revoke", SenderParams.class, params -> revokeSender(params.sender().strip()));
  }

  private static CompletableFuture<SenderSummary> toSenderSummary(
      String code, CompletableFuture<Optional<MessageSource>> decision) {
    return decision.thenApply(source ->
        source
            .map(sender -> new SenderSummary(sender.senderId(), sender.senderName()))
            .orElseThrow(() ->
                AdminMethodRegistrar.createInvalidRequest(
                    "No request has the code %s. Codes expire after an hour; `laneway pairing list` shows the pending requests."
                        .formatted(Excerpts.truncateToLine(code, 40)))));
  }

  private CompletableFuture<RevocationResult> revokeSender(String sender) {
    return loop.call(transaction -> removePairing(transaction, sender))
        .thenCompose(removal ->
            cancelUnfinished(
                removal.orElseThrow(() ->
                    AdminMethodRegistrar.createInvalidRequest(
                        "%s is not paired. Give the id as `laneway pairing list` shows it, such as telegram:123."
                            .formatted(Excerpts.truncateToLine(sender, 80))))));
  }

  private static Optional<Removal> removePairing(Transaction transaction, String sender) {
    PairingTable table = transaction.tables().pairing();
    List<PairingTable.PairedSender> entries =
        table.listPaired().stream()
            .filter(entry -> entry.senderId().equalsIgnoreCase(sender))
            .toList();
    entries.forEach(entry -> table.removePaired(entry.account(), entry.senderId()));
    return entries.stream()
        .findFirst()
        .map(entry ->
            new Removal(
                entry, transaction.tables().search().listUnfinishedFromSender(entry.senderId())));
  }

  private CompletableFuture<RevocationResult> cancelUnfinished(Removal removal) {
    PairingTable.PairedSender paired = removal.paired();
    return revocations
        .cancelMessages(removal.unfinished(), REVOKER)
        // After the cancellation, because a run can commit its answer until then.
        .thenCompose(count ->
            loop.call(transaction -> {
              revocations.discardUnsentReplies(transaction, paired.senderId());
              return new RevocationResult(paired.senderId(), paired.senderName(), count);
            }));
  }
}
