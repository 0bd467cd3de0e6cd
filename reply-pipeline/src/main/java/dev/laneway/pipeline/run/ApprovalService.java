package dev.laneway.pipeline.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.owner.ApprovalLedger;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Timers;
import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.api.ApprovalTable.State;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Suspends runs without their permits until their stored approval is decided or expires. */
public final class ApprovalService {
  /**
   * The dispatcher's name for what the run waits for. It is no session key, so it forms no cycle.
   */
  private static final String AWAITED_KEY = "approval";

  private record Waiter(
      AsyncAgentRun run, Timers.Timer timeout, CompletableFuture<Boolean> decided) {}

  private final TransactionLoop loop;
  private final Dispatcher<MessageGroup> dispatcher;
  private final SessionCache sessions;
  private final ApprovalLedger ledger;
  private final Map<Long, Waiter> waitersByApproval = new LinkedHashMap<>();

  public ApprovalService(
      TransactionLoop loop,
      Dispatcher<MessageGroup> dispatcher,
      SessionCache sessions,
      ApprovalLedger ledger) {
    this.loop = loop;
    this.dispatcher = dispatcher;
    this.sessions = sessions;
    this.ledger = ledger;
  }

  /** Returns the number of this node's runs that wait for a decision. */
  public int getWaitingCount() {
    loop.checkInLoop();
    return waitersByApproval.size();
  }

  /** Returns the unexpired pending requests of all nodes. */
  public List<ApprovalTable.Row> listPending(Transaction transaction) {
    return transaction.tables().approvals().listPending().stream()
        .filter(row -> row.expiresAt().isAfter(transaction.now()))
        .toList();
  }

  /** Stores an owner's decision. Returns false if the request is unknown, decided or expired. */
  public boolean decide(Transaction transaction, long id, boolean approved, String ownerId) {
    boolean changed =
        transaction
                .tables()
                .approvals()
                .find(id)
                .filter(row -> row.expiresAt().isAfter(transaction.now()))
                .isPresent()
            && ledger.decide(transaction, id, approved ? State.APPROVED : State.DENIED, ownerId);
    if (changed) {
      resumeWaiter(transaction, id);
    }
    return changed;
  }

  /** Resumes the runs whose requests were decided on another node. */
  public void pollDecisions(Transaction transaction) {
    if (waitersByApproval.isEmpty()) {
      return;
    }
    Set<Long> pendingIds =
        transaction.tables().approvals().listPending().stream()
            .map(ApprovalTable.Row::id)
            .collect(Collectors.toSet());
    List.copyOf(waitersByApproval.keySet()).stream()
        .filter(id -> !pendingIds.contains(id))
        .forEach(id -> resumeWaiter(transaction, id));
  }

  /**
   * Stores {@code request}. The result completes once it is decided, with true if the run released
   * its permits.
   */
  CompletableFuture<Boolean> beginWait(
      Transaction transaction, AsyncAgentRun run, ApprovalTable.Request request) {
    long id =
        ledger
            .openRequest(
                transaction,
                run.writer().listRequesterGroups(),
                run.context().requester().owner(),
                request)
            .id();
    // A crash during the wait is not this message's fault.
    run.writer().recordProgress(transaction);
    ApprovalTable.Row row = transaction.tables().approvals().find(id).orElseThrow();
    if (row.state() != State.PENDING) {
      return completedFuture(false);
    }
    long timeoutMillis =
        Math.max(0, Duration.between(transaction.now(), row.expiresAt()).toMillis());
    var waiter =
        new Waiter(
            run,
            loop.timers().schedule(timeoutMillis, () -> expire(loop.currentTransaction(), id)),
            new CompletableFuture<>());
    waitersByApproval.put(id, waiter);
    run.addDeactivationHook(() -> {
      waitersByApproval.remove(id, waiter);
      waiter.timeout().cancel();
      waiter.decided().completeExceptionally(new CancellationException("the run has ended"));
    });
    boolean released = dispatcher.await(run.handle(), AWAITED_KEY);
    return waiter.decided().thenApply(_ -> released);
  }

  boolean consumeDecision(Transaction transaction, AsyncAgentRun run) {
    return ledger.consumeDecision(transaction, run.writer().session());
  }

  boolean isWaiting(AsyncAgentRun run) {
    return waitersByApproval.values().stream().anyMatch(waiter -> waiter.run().equals(run));
  }

  private void expire(Transaction transaction, long id) {
    Waiter waiter = waitersByApproval.get(id);
    if (waiter != null
        && resumeWaiter(transaction, id)
        && ledger.decide(transaction, id, State.EXPIRED, "")) {
      waiter
          .run()
          .writer()
          .sendNotice(
              transaction, "No owner answered the agent's request in time, so it was denied.");
    }
  }

  /**
   * Lets the run continue after the commit. A rollback reloads its session instead, which repeats
   * the request. Returns false if no run on this node waits for {@code id}.
   */
  private boolean resumeWaiter(Transaction transaction, long id) {
    Waiter waiter = waitersByApproval.remove(id);
    if (waiter == null || waiter.run().writer().session().isDiscarded()) {
      return false;
    }
    waiter.timeout().cancel();
    sessions.touch(transaction, waiter.run().writer().session());
    transaction.afterCommit(() -> waiter.decided().complete(true));
    return true;
  }
}
