package dev.laneway.pipeline.owner;

import static java.util.stream.Collectors.joining;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.api.ApprovalTable.Request;
import dev.laneway.store.api.ApprovalTable.Row;
import dev.laneway.store.api.ApprovalTable.State;
import dev.laneway.store.api.KeyValueTable;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Performs every state transition of an approval's row, together with its notices.
 *
 * <p>Any node can decide a pending row. Only the session's owner creates and consumes it. A run
 * acts on a decision after the row is consumed, so it acts at most once, and a run that is resumed
 * before that finds the same row.
 */
public final class ApprovalLedger {
  private static final String COUNTER_SCOPE = "approvals";
  private static final String COUNTER_KEY = "last";
  private static final int MAX_REQUEST_LENGTH = 12_000;
  private static final int MAX_NAME_LENGTH = 60;

  private final OwnerNotifier owners;
  private final MessageLifecycle lifecycle;
  private final Supplier<PipelineSettings> settings;

  public ApprovalLedger(
      OwnerNotifier owners, MessageLifecycle lifecycle, Supplier<PipelineSettings> settings) {
    this.owners = owners;
    this.lifecycle = lifecycle;
    this.settings = settings;
  }

  /**
   * Returns the row of an interrupted run's equal request, or else stores and sends a new one.
   *
   * @param groups the run's messages, of which the first receives the notices
   * @param fromOwner true if the run has the owner role
   */
  public Row openRequest(
      Transaction transaction, List<MessageGroup> groups, boolean fromOwner, Request request) {
    MessageGroup lead = groups.getFirst();
    ApprovalTable table = transaction.tables().approvals();
    Optional<Row> earlier = table.findUnconsumed(lead.session().key());
    lead.session().markAwaitedCall(request.callId());
    if (earlier
        .filter(row -> row.messageNumber() == lead.number() && row.request().equals(request))
        .isPresent()) {
      return earlier.get();
    }
    earlier.ifPresent(row -> cancel(transaction, row.id()));

    var row =
        new Row(
            allocateId(transaction),
            lead.session().key(),
            lead.number(),
            formatRequesters(groups),
            request,
            transaction.now(),
            transaction.now().plus(settings.get().commands().approvalTimeoutMs()),
            State.PENDING,
            "",
            null,
            false);
    table.insert(row);
    cancelOnEnd(lead, row.id());
    askOwners(transaction, lead, fromOwner && !lead.source().isGroup(), row);
    return row;
  }

  private void askOwners(
      Transaction transaction, MessageGroup lead, boolean asksRequester, Row row) {
    List<StoredMessage> ownerChats =
        asksRequester ? List.of(lead.first()) : owners.listOwnerChats(transaction);
    if (ownerChats.isEmpty() || isTooLong(row.request().text())) {
      decide(transaction, row.id(), State.DENIED, "");
      lifecycle.sendNotice(
          transaction,
          lead,
          ownerChats.isEmpty()
              ? "The agent asked for a permission, and was denied: no owner has a private chat"
                  + " with this bot. See commands.ownerAllowFrom."
              : "The agent asked for a permission, and was denied: the request is too long to"
                  + " show an owner in full.");
      return;
    }
    owners.sendRequest(
        transaction,
        ownerChats,
        ApprovalNotices.formatRequest(row),
        ApprovalNotices.createMenu(row));
    if (!asksRequester) {
      lifecycle.sendNotice(transaction, lead, "The agent is waiting for an owner's permission.");
    }
  }

  private static boolean isTooLong(String text) {
    return text.length() > MAX_REQUEST_LENGTH
        || ApprovalNotices.escapeInvisibleCharacters(text).length() > MAX_REQUEST_LENGTH;
  }

  /** Changes a pending request to {@code state}. Returns false if it is not pending. */
  public boolean decide(Transaction transaction, long id, State state, String decidedBy) {
    boolean changed =
        transaction.tables().approvals().decide(id, state, decidedBy, transaction.now());
    if (changed) {
      owners.closeRequest(transaction, ApprovalNotices.formatTopic(id));
    }
    return changed;
  }

  /** Ends the session's request, and returns true if it was approved. */
  public boolean consumeDecision(Transaction transaction, Session session) {
    ApprovalTable table = transaction.tables().approvals();
    Optional<Row> row = table.findUnconsumed(session.key());
    row.ifPresent(decided -> table.markConsumed(decided.id()));
    session.markAwaitedCall("");
    return row.filter(decided -> decided.state() == State.APPROVED).isPresent();
  }

  /**
   * Attaches a reloaded session's unconsumed request to its message. Returns true if there is one.
   */
  public boolean restoreRequest(Transaction transaction, Session session) {
    Optional<Row> unconsumed = transaction.tables().approvals().findUnconsumed(session.key());
    Optional<MessageGroup> group =
        unconsumed.flatMap(row ->
            session.groups().stream()
                .filter(candidate -> candidate.number() == row.messageNumber())
                .findFirst());
    if (group.isPresent()) {
      session.markAwaitedCall(unconsumed.orElseThrow().request().callId());
      cancelOnEnd(group.get(), unconsumed.orElseThrow().id());
    }
    return group.isPresent();
  }

  private void cancelOnEnd(MessageGroup group, long id) {
    group.addEndHook(transaction -> cancel(transaction, id));
  }

  private void cancel(Transaction transaction, long id) {
    decide(transaction, id, State.CANCELLED, "");
    transaction.tables().approvals().markConsumed(id);
  }

  private static String formatRequesters(List<MessageGroup> groups) {
    return groups.stream()
        .map(MessageGroup::source)
        .map(source ->
            "%s (%s)"
                .formatted(
                    source.senderId(),
                    Excerpts.truncateToLine(source.senderName(), MAX_NAME_LENGTH)))
        .distinct()
        .collect(joining(", "));
  }

  /** Ids are never reused, so that a late reply cannot approve another request. */
  private static long allocateId(Transaction transaction) {
    transaction.tables().acquireTransactionLock(COUNTER_SCOPE);
    KeyValueTable keyValues = transaction.tables().keyValues();
    long id = keyValues.get(COUNTER_SCOPE, COUNTER_KEY).map(Long::parseLong).orElse(0L) + 1;
    keyValues.put(COUNTER_SCOPE, COUNTER_KEY, Long.toString(id));
    return id;
  }
}
