package dev.laneway.pipeline.delivery;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.PlatformCallExecutor.Result;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.OutboxRow.Status;
import dev.laneway.store.api.Store;
import dev.laneway.support.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the head row of one chat's queue, and stores the state that each result leads to. */
final class OutboxRowSender {
  private static final Logger log = LoggerFactory.getLogger(OutboxRowSender.class);

  private static final Backoff UNAVAILABLE_BACKOFF = Backoff.RECONNECT;

  private final ChatOutboxQueue queue;
  private final PreviewReconciler previews;
  private final DraftReconciler drafts;
  private final IndicatorSender indicators;
  private final ChatRateLimiter rateLimiter;
  private final EditRateLimiter editLimiter;
  private final ChatCallExecutor calls;
  private final EarlyFailureCache earlyFailures;
  private final UnknownResultPolicy unknownResults;
  private final SendMonitor monitor;
  private final Store store;

  OutboxRowSender(
      ChatOutboxQueue queue,
      PreviewReconciler previews,
      DraftReconciler drafts,
      IndicatorSender indicators,
      ChatRateLimiter rateLimiter,
      EditRateLimiter editLimiter,
      ChatCallExecutor calls,
      EarlyFailureCache earlyFailures,
      UnknownResultPolicy unknownResults,
      SendMonitor monitor,
      Store store) {
    this.unknownResults = unknownResults;
    this.monitor = monitor;
    this.queue = queue;
    this.previews = previews;
    this.drafts = drafts;
    this.editLimiter = editLimiter;
    this.indicators = indicators;
    this.rateLimiter = rateLimiter;
    this.calls = calls;
    this.earlyFailures = earlyFailures;
    this.store = store;
  }

  /** Starts an attempt on the head row if it is due and the rate limit allows it. */
  void sendHeadRow(ConfiguredOutlet outlet) {
    OutboxRow row = queue.findDueRow().orElse(null);
    if (row != null
        && !drafts.isUpdateInFlight(row.address())
        && new SendAttempt(outlet, row).start()) {
      queue.beginAttempt(row);
    }
  }

  private final class SendAttempt {
    private final ConfiguredOutlet outlet;
    private final OutboxRow row;
    private final long startMillis = monitor.getMonotonicMillis();

    /**
     * The preview message that is reused for this row, or null if the row is sent as a new message.
     */
    private final Preview.@Nullable PreviewMessage preview;

    SendAttempt(ConfiguredOutlet outlet, OutboxRow row) {

      this.outlet = outlet;
      this.row = row;
      this.preview =
          row.payload() instanceof Payload.Text(Chunk chunk) ? findReusableMessage(chunk) : null;
    }

    /** Returns null also if the edit would have to wait for the platform's limit on edits. */
    private Preview.@Nullable PreviewMessage findReusableMessage(Chunk chunk) {
      Preview.PreviewMessage reserved = previews.findReservedMessage(outlet, row.number(), chunk);
      return reserved == null
              || chunk.equals(reserved.displayed)
              || editLimiter.isAvailableForReply(outlet)
          ? reserved
          : null;
    }

    /**
     * Starts the attempt and returns true, unless the rate limit prevents it. The result is stored
     * by a later transaction.
     */
    boolean start() {
      return switch (row.payload()) {
        case Payload.Unrendered(String markdown) ->
            startRendering(() -> ReplyRenderer.renderText(outlet, markdown, false));
        case Payload.File file -> startCall(() -> sendFile(file));
        case Payload.Text(Chunk chunk) when drafts.findReserved(row.number()) != null ->
            completeDraft(chunk);
        case Payload.WithButtons(Payload.Unrendered(String markdown), _) ->
            startRendering(() -> ButtonCalls.renderText(outlet, markdown));
        case Payload.WithButtons payload ->
            startCall(() -> ButtonCalls.sendMessage(outlet, store, row, createEnvelope(), payload));
        case Payload.ButtonRemoval(String menuId) -> startButtonRemoval(menuId);
        case Payload.Text(Chunk chunk) ->
            preview == null ? startCall(() -> sendText(chunk)) : reusePreview(preview, chunk);
      };
    }

    private boolean startCall(PlatformCallExecutor.Call call) {
      if (!rateLimiter.tryAcquireForReply(outlet)) {
        return false;
      }
      previews.markSuperseded(row.address(), preview);
      if (preview == null) {
        drafts.markSuperseded(row.address());
      } else {
        editLimiter.acquireForReply(outlet);
      }
      calls.executeAndStore(
          call,
          preview != null && outlet.hasEditRate()
              ? editLimiter::applyRetryAfter
              : calls::applyRetryAfter,
          this::storeResult);
      return true;
    }

    /**
     * Converts the row's draft into its message. After a failure the draft is deleted and the next
     * attempt sends a new message, so even an unknown result causes no lasting duplicate.
     */
    private boolean completeDraft(Chunk chunk) {
      if (rateLimiter.isPaused()) {
        return false;
      }
      drafts.completeReserved(
          requireNonNull(drafts.findReserved(row.number())),
          chunk,
          (transaction, result) -> {
            if (result instanceof Result.Success) {
              storeResult(transaction, result);
            } else {
              queue.endAttempt(transaction, null);
            }
          });
      return true;
    }

    private boolean reusePreview(Preview.PreviewMessage message, Chunk chunk) {
      String id = requireNonNull(message.row.platformId());
      if (chunk.equals(message.displayed)) {
        previews.markSuperseded(row.address(), message);
        calls.postWrite(transaction -> storeResult(transaction, new Result.Success(id)));
        return true;
      }
      return startCall(() -> {
        outlet.delegate().edit(row.address(), id, chunk);
        return id;
      });
    }

    private String sendText(Chunk chunk) throws ChannelException, InterruptedException {
      return ReplyPaths.sendText(outlet.delegate(), store, row, createEnvelope(), chunk, List.of());
    }

    private String sendFile(Payload.File file) throws ChannelException, InterruptedException {
      if (!outlet.hasCapability(Capability.FILES)) {
        return outlet
            .delegate()
            .send(createEnvelope(), createFileNotice(file, ": this channel does not take files."));
      }
      FileData data =
          store
              .read(tables -> tables.files().get(row.sessionKey(), file.id()))
              .orElseThrow(() ->
                  new ChannelException(new Failure.Rejected(), "the file is no longer stored"));
      return outlet.delegate().sendFile(createEnvelope(), data);
    }

    private static Chunk createFileNotice(Payload.File file, String suffix) {
      return Chunk.ofPlain(
          "The file \"" + Excerpts.truncateToLine(file.name(), 30) + "\" was not sent" + suffix);
    }

    private Envelope createEnvelope() {
      return new Envelope(
          row.address(),
          outlet.resolveReplyTo(row.inReplyTo(), row.firstChunk()),
          IdempotencyKeys.forRow(row),
          row.status().unknownResultCount() > 0);
    }

    /**
     * Makes a single attempt, because a retry would delay the chat's answers, and the buttons of a
     * closed menu have no effect.
     */
    private boolean startButtonRemoval(String menuId) {
      if (!rateLimiter.tryAcquireForReply(outlet)) {
        return false;
      }
      calls.executeAndStore(
          () -> ButtonCalls.removeButtons(outlet, store, menuId),
          outlet.hasEditRate() ? editLimiter::applyRetryAfter : calls::applyRetryAfter,
          (transaction, result) -> {
            if (result instanceof Result.Failed failed) {
              log.info(
                  "Removing the buttons of outbox row {} failed: {}", row.number(), failed.error());
            }
            updateStatus(transaction, row.status().withAttempt().markSent("", transaction.now()));
            queue.endAttempt(transaction, null);
          });
      return true;
    }

    private boolean startRendering(Supplier<List<Chunk>> renderer) {
      calls.renderAndStore(
          renderer,
          (transaction, chunks) -> {
            if (lockIfUnsent(transaction)) {
              chunks.ifPresent(rendered -> replaceWithChunks(transaction, rendered));
            }
            queue.endAttempt(transaction, chunks.isEmpty() ? UNAVAILABLE_BACKOFF : null);
          });
      return true;
    }

    private void replaceWithChunks(Transaction transaction, List<Chunk> chunks) {
      if (chunks.isEmpty()) {
        updateStatus(transaction, row.status().markSent("", transaction.now()));
        return;
      }
      Status pending = Status.pending(transaction.now(), row.status().expiresAt());
      List<OutboxRow> rows = new ArrayList<>();
      chunks.forEach(
          chunk -> rows.add(row.createSibling(rows.isEmpty(), new Payload.Text(chunk), pending)));
      if (row.payload() instanceof Payload.WithButtons(_, String menuId)) {
        OutboxRow last = rows.removeLast();
        rows.add(last.with(new Payload.WithButtons(last.payload(), menuId), pending));
      }
      transaction.tables().outbox().replace(row.number(), rows);
    }

    private void storeResult(Transaction transaction, Result result) {
      monitor.recordAttempt(
          transaction,
          row,
          startMillis,
          result instanceof Result.Failed failed ? failed.failure() : null);
      Status status = row.status().withAttempt();
      Backoff backoff = null;
      switch (result) {
        case Result.Success(String platformId) ->
            storeSuccess(transaction, status.markSent(platformId, transaction.now()));
        case Result.Failed failed when !lockIfUnsent(transaction) ->
            storeLateFailure(transaction, failed);
        case Result.Failed failed ->
            backoff =
                storeFailure(
                    transaction, failed, status.markDelayed(failed.error(), transaction.now()));
      }
      queue.endAttempt(transaction, backoff);
    }

    /** Returns false if the row was discarded during the attempt, possibly by another node. */
    private boolean lockIfUnsent(Transaction transaction) {
      return transaction.tables().outbox().lockIfUnsent(row.number());
    }

    /** Keeps a discarded row discarded, and records whether the attempt may have arrived. */
    private void storeLateFailure(Transaction transaction, Result.Failed failed) {
      transaction
          .tables()
          .outbox()
          .find(row.number())
          .map(OutboxRow::status)
          .filter(Status::discarded)
          .ifPresent(discarded -> {
            Status attempted = discarded.withAttempt();
            if (failed.failure() instanceof Failure.Uncertain) {
              attempted = attempted.markUncertain(failed.error(), transaction.now());
            }
            updateStatus(
                transaction, attempted.markDiscarded(discarded.lastError(), discarded.updatedAt()));
          });
    }

    private void storeSuccess(Transaction transaction, Status status) {
      Payload storedPayload =
          row.payload() instanceof Payload.Text(Chunk chunk)
              ? toPlainPayload(chunk)
              : row.payload();
      transaction.tables().outbox().update(row.with(storedPayload, status));
      if (storedPayload instanceof Payload.WithButtons(_, String menuId)) {
        transaction.tables().buttonMenus().updateOutboxRow(menuId, row.number());
      }
      earlyFailures
          .findReason(row.account(), status.platformId())
          .ifPresent(reason ->
              ChatOutboxQueue.markUndeliverable(
                  transaction, row.with(storedPayload, status), reason));
      if (preview != null) {
        previews.untrackMessage(transaction, preview);
      }
      transaction.afterCommit(() -> indicators.renewTyping(row.address()));
      transaction.afterCommit(() -> monitor.recordSuccess(row.account()));
    }

    /**
     * Stores a failure. Returns the backoff for the next attempt, or null to continue without a
     * delay.
     */
    private @Nullable Backoff storeFailure(
        Transaction transaction, Result.Failed failed, Status status) {
      updateStatus(transaction, status);
      if (!failed.error().equals(row.status().lastError())) {
        transaction.afterCommit(() ->
            log.info(
                "Send of outbox row {} to {} chat {} failed: {}",
                row.number(),
                row.account(),
                row.address().chat(),
                failed.error()));
      }
      if (preview != null) {
        transaction.afterCommit(() -> preview.displayed = null);
      }
      Optional<Payload> fallback = ButtonCalls.findFallback(row.payload(), failed.failure());
      if (fallback.isPresent()) {
        transaction.tables().outbox().update(row.with(fallback.get(), status));
        return null;
      }
      switch (failed.failure()) {
        case Failure.RateLimited _ -> {}
        case Failure.Unavailable _ -> {
          return UNAVAILABLE_BACKOFF;
        }
        case Failure.Uncertain _ -> {
          // Edits are idempotent, so an unknown result of one cannot cause a duplicate.
          return preview == null ? storeUnknownResult(transaction, status) : UNAVAILABLE_BACKOFF;
        }
        case Failure.BadFormat _ -> {
          if (row.payload() instanceof Payload.Text(Chunk chunk) && chunk.formatted() != null) {
            transaction.tables().outbox().update(row.with(toPlainPayload(chunk), status));
          } else {
            storeRejection(transaction, status);
          }
        }
        case Failure.ChatMoved(String newChat) -> {
          ChatMigrations.recordMigration(
              transaction.tables(), row.account(), row.address().chat(), newChat);
          if (!queue.followMigration(transaction)) {
            storeRejection(transaction, status);
          }
        }
        case Failure.MessageGone _, Failure.Rejected _ -> storeRejection(transaction, status);
      }
      return null;
    }

    private @Nullable Backoff storeUnknownResult(Transaction transaction, Status previous) {
      Status status = previous.markUncertain(previous.lastError(), transaction.now());
      Optional<Backoff> backoff = unknownResults.recordUnknownResult(transaction, row.with(status));
      if (backoff.isPresent()) {
        updateStatus(transaction, status);
      } else {
        ChatOutboxQueue.markUndeliverable(
            transaction,
            row.with(status),
            status.unknownResultCount()
                + " attempts had an unknown result while other sends succeeded, and any of them may"
                + " have arrived; last error: "
                + status.lastError());
      }
      return backoff.orElse(null);
    }

    private void storeRejection(Transaction transaction, Status status) {
      if (preview != null) {
        // Only the edit was rejected. The next attempt sends the chunk as a new message.
        transaction.afterCommit(() -> previews.markSuperseded(row.address(), null));
        return;
      }
      ChatOutboxQueue.markUndeliverable(transaction, row.with(status), status.lastError());
      transaction.afterCommit(() -> monitor.recordRejection(row.with(status)));
      if (row.payload() instanceof Payload.File file && outlet.hasCapability(Capability.FILES)) {
        Payload notice =
            new Payload.Text(createFileNotice(file, ": the platform did not take it."));
        transaction
            .tables()
            .outbox()
            .insert(
                row.createSibling(
                    false, notice, Status.pending(transaction.now(), status.expiresAt())));
      }
    }

    private void updateStatus(Transaction transaction, Status status) {
      transaction.tables().outbox().update(row.with(status));
    }

    private static Payload toPlainPayload(Chunk chunk) {
      return new Payload.Text(Chunk.ofPlain(chunk.plain()));
    }
  }
}
