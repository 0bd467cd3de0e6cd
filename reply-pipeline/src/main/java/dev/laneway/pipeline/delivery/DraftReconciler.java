package dev.laneway.pipeline.delivery;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.DraftPreview.State;
import dev.laneway.pipeline.delivery.PlatformCallExecutor.Result;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.support.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates, updates and deletes the drafts of one chat. Each draft makes one call at a time, and
 * none uses the rate limits of sends.
 */
final class DraftReconciler {
  private static final Logger log = LoggerFactory.getLogger(DraftReconciler.class);

  /**
   * The time after an update's start for which a reply waits for its result. An update that
   * overtook the reply would display an ephemeral draft again.
   */
  private static final long EPHEMERAL_WAIT_MILLIS = 250;

  /** The same for a persistent draft, which the reply can complete only after that result. */
  private static final long PERSISTENT_WAIT_MILLIS = 1000;

  private final AccountId account;
  private final DeadlineTimer timer;
  private final ChatRateLimiter chatLimiter;
  private final UpdateRateLimit updateLimit;
  private final ChatCallExecutor calls;
  private final RandomGenerator jitter;
  private final Runnable wakeUp;
  private final List<DraftPreview> previews = new ArrayList<>(0);

  DraftReconciler(
      AccountId account,
      DeadlineTimer timer,
      ChatRateLimiter chatLimiter,
      UpdateRateLimit updateLimit,
      ChatCallExecutor calls,
      RandomGenerator jitter,
      Runnable wakeUp) {
    this.account = account;
    this.timer = timer;
    this.chatLimiter = chatLimiter;
    this.updateLimit = updateLimit;
    this.calls = calls;
    this.jitter = jitter;
    this.wakeUp = wakeUp;
  }

  boolean isBusy() {
    return previews.stream().anyMatch(preview -> preview.busy);
  }

  boolean isEmpty() {
    return previews.isEmpty();
  }

  /** Adds {@code preview}, unless a draft with its key is already tracked. */
  void add(DraftPreview preview) {
    String key = preview.request.key();
    if (previews.stream().noneMatch(existing -> existing.request.key().equals(key))) {
      previews.add(preview);
    }
  }

  /** Returns true if a reply to {@code address} must still wait for an update that is in flight. */
  boolean isUpdateInFlight(Address address) {
    for (DraftPreview preview : previews) {
      long waitMillis =
          preview.draft instanceof Draft.Persistent
              ? PERSISTENT_WAIT_MILLIS
              : EPHEMERAL_WAIT_MILLIS;
      if (preview.busy
          && preview.isAt(address)
          && !timer.checkDeadline(preview.lastUpdateAt + waitMillis)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the draft that the outbox row completes, or null if there is none. */
  @Nullable DraftPreview findReserved(long rowNumber) {
    for (DraftPreview preview : previews) {
      if (preview.state instanceof State.Replied replied
          && replied.rowNumber() == rowNumber
          && preview.getCompletableDraft() != null
          && !preview.busy
          && !preview.superseded) {
        return preview;
      }
    }
    return null;
  }

  /** Converts the draft that {@link #findReserved} returned into a message with {@code chunk}. */
  void completeReserved(
      DraftPreview preview, Chunk chunk, BiConsumer<Transaction, Result> resultWriter) {
    String markdown = ((State.Replied) preview.state).markdown();
    complete(preview, chunk, markdown, resultWriter);
  }

  /** Records that a new message is being sent to {@code address}. */
  void markSuperseded(Address address) {
    for (DraftPreview preview : previews) {
      if (preview.isAt(address) && preview.mayExist) {
        preview.superseded = true;
        // A message removes an ephemeral draft from the display.
        preview.changed |= preview.draft instanceof Draft.Ephemeral;
      }
    }
  }

  /**
   * Starts each draft's next call if it is due.
   *
   * @param queueEmpty true if the chat has no unsent row. Otherwise only displayed persistent
   *     drafts are updated, so that a draft never precedes a reply
   */
  void reconcile(ConfiguredOutlet outlet, boolean queueEmpty) {
    previews.removeIf(preview -> !preview.isLive() && !preview.busy && preview.row == null);
    for (DraftPreview preview : previews) {
      boolean mayRun = queueEmpty || (preview.isLive() && preview.getCompletableDraft() != null);
      if (mayRun
          && !preview.busy
          && timer.checkDeadline(preview.retryAt)
          && !chatLimiter.isPaused()) {
        reconcileDraft(outlet, preview);
      }
    }
  }

  private void reconcileDraft(ConfiguredOutlet outlet, DraftPreview preview) {
    switch (preview.state) {
      case State.Live _ when preview.draft == null -> create(outlet, preview);
      case State.Live _ when preview.draft instanceof Draft.Persistent && preview.row == null ->
          postWrite(
              preview,
              transaction ->
                  storeRow(
                      transaction,
                      preview,
                      new PreviewTable.Row(
                          preview.request.key(), account, preview.request.address(), null)));
      case State.Live(DraftPreview.Source source) -> updateIfDue(outlet, preview, source);
      case State.Kept(Chunk chunk, String markdown) when preview.getCompletableDraft() != null ->
          complete(preview, chunk, markdown, (_, _) -> {});
      case State.Kept _, State.Replied _, State.Discarded _ -> delete(outlet, preview);
    }
  }

  private void create(ConfiguredOutlet outlet, DraftPreview preview) {
    var created = new AtomicReference<@Nullable Draft>();
    var renewalMillis = new AtomicLong();
    startCall(
        preview,
        () -> {
          Optional<Draft> draft =
              outlet.delegate().drafts().flatMap(drafts -> drafts.createDraft(preview.request));
          if (draft.orElse(null) instanceof Draft.Ephemeral ephemeral) {
            renewalMillis.set(ephemeral.getRenewalInterval().toMillis());
          }
          draft.ifPresent(created::set);
          return "";
        },
        (transaction, _) ->
            transaction.afterCommit(() -> {
              preview.draft = created.get();
              preview.renewalIntervalMillis = renewalMillis.get();
              if (preview.draft == null) {
                decline(preview);
              }
            }));
  }

  private void updateIfDue(
      ConfiguredOutlet outlet, DraftPreview preview, DraftPreview.Source source) {
    long intervalMillis =
        preview.changed ? outlet.getDraftIntervalMillis() : preview.renewalIntervalMillis;
    if ((!preview.changed && preview.draft instanceof Draft.Persistent)
        || !timer.checkDeadline(preview.lastUpdateAt + intervalMillis)) {
      return;
    }
    Rate rate = outlet.getDraftRate();
    if (preview.reservation == null) {
      preview.reservation = updateLimit.new Reservation();
    } else if (preview.reservation.isDue(rate, rate, timer)) {
      preview.reservation.consume(rate, timer.now());
    } else {
      return;
    }
    Draft draft = requireNonNull(preview.draft);
    DraftContent content = source.takeContent();
    boolean first = !preview.mayExist;
    preview.changed = false;
    preview.mayExist = true;
    preview.lastUpdateAt = timer.now();
    startCall(
        preview,
        () -> draft.update(content),
        (transaction, result) -> storeUpdateResult(transaction, preview, first, result));
  }

  private void storeUpdateResult(
      Transaction transaction, DraftPreview preview, boolean first, Result result) {
    switch (result) {
      case Result.Success(String draftId) -> {
        if (preview.row != null && preview.row.platformId() == null) {
          storeRow(transaction, preview, preview.row.withPlatformId(draftId));
        }
      }
      case Result.Failed(Failure failure, String error) ->
          transaction.afterCommit(() -> {
            boolean uncertain = failure instanceof Failure.Uncertain;
            // A persistent draft appends, so an update with an unknown result cannot be repeated.
            boolean retryable =
                result.isRetryable()
                    && (preview.draft instanceof Draft.Ephemeral || !(first || uncertain));
            preview.changed = true;
            preview.mayExist = !first || uncertain;
            if (!retryable) {
              log.debug("{} declined the draft {}: {}", account, preview.request.key(), error);
              preview.retryAt = DeadlineTimer.PAST;
              decline(preview);
            }
          });
    }
  }

  private static void decline(DraftPreview preview) {
    State previous = preview.state;
    preview.state = new State.Discarded();
    if (previous instanceof State.Live(DraftPreview.Source source)) {
      source.fallBackToEdits();
    }
  }

  private void complete(
      DraftPreview preview,
      Chunk chunk,
      @Nullable String markdown,
      BiConsumer<Transaction, Result> resultWriter) {
    Draft.Persistent draft = requireNonNull(preview.getCompletableDraft());
    startCall(
        preview,
        () -> draft.complete(chunk, markdown),
        (transaction, result) -> {
          if (result instanceof Result.Success) {
            removeRow(transaction, preview);
          }
          transaction.afterCommit(() -> {
            preview.state = new State.Discarded();
            preview.retryAt = DeadlineTimer.PAST;
          });
          resultWriter.accept(transaction, result);
        });
  }

  private void delete(ConfiguredOutlet outlet, DraftPreview preview) {
    PreviewTable.Row row = requireNonNull(preview.row);
    if (!preview.mayExist) {
      postWrite(preview, transaction -> removeRow(transaction, preview));
      return;
    }
    startCall(
        preview,
        () -> {
          Optional<DraftOutlet> drafts = outlet.delegate().drafts();
          if (drafts.isPresent()) {
            drafts.get().deleteDraft(row.address(), row.key(), row.platformId());
          }
          return "";
        },
        (transaction, result) -> {
          if (!result.isRetryable()) {
            removeRow(transaction, preview);
          }
        });
  }

  private static void storeRow(
      Transaction transaction, DraftPreview preview, PreviewTable.Row row) {
    transaction.tables().previews().put(row);
    transaction.afterCommit(() -> preview.row = row);
  }

  private static void removeRow(Transaction transaction, DraftPreview preview) {
    transaction.tables().previews().remove(preview.request.key());
    transaction.afterCommit(() -> preview.row = null);
  }

  private void startCall(
      DraftPreview preview,
      PlatformCallExecutor.Call call,
      BiConsumer<Transaction, Result> resultWriter) {
    preview.busy = true;
    calls.executeAndStore(
        call,
        limited -> {
          // The calls that start and end a persistent draft have limits of their own.
          boolean isUpdate =
              preview.draft instanceof Draft.Ephemeral
                  || (preview.isLive() && preview.getCompletableDraft() != null);
          if (limited.wholeAccount() && isUpdate) {
            updateLimit.pauseUntil(timer.now() + ChatRateLimiter.getPauseMillis(limited));
          }
        },
        (transaction, result) -> {
          transaction.afterCommit(() -> updateBackoff(preview, result));
          resultWriter.accept(transaction, result);
          transaction.afterCommit(() -> resume(preview));
        });
  }

  private void updateBackoff(DraftPreview preview, Result result) {
    switch (result) {
      case Result.Success _ -> preview.failureCount = 0;
      case Result.Failed(Failure.RateLimited limited, _) ->
          preview.retryAt = timer.now() + ChatRateLimiter.getPauseMillis(limited);
      case Result.Failed _ ->
          preview.retryAt =
              timer.now() + Backoff.RECONNECT.delay(++preview.failureCount, jitter).toMillis();
    }
  }

  private void postWrite(DraftPreview preview, Consumer<Transaction> change) {
    preview.busy = true;
    calls.postWrite(transaction -> {
      change.accept(transaction);
      transaction.afterCommit(() -> resume(preview));
    });
  }

  private void resume(DraftPreview preview) {
    preview.busy = false;
    wakeUp.run();
  }
}
