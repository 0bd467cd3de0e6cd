package dev.laneway.pipeline.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.PlatformCallExecutor.Result;
import dev.laneway.pipeline.delivery.Preview.PreviewMessage;
import dev.laneway.pipeline.delivery.Preview.State;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.support.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles a chat's preview messages with their desired content, one platform call at a time,
 * skipping intermediate states. It runs only while the chat has no unsent row, so a preview never
 * precedes a reply.
 *
 * <p>On a channel without edits, a preview consists of the completed blocks. They are never changed
 * or deleted: an outdated block is only untracked, and the reply skips the leading blocks that were
 * already sent.
 */
final class PreviewReconciler {

  /**
   * Lookups are limited because a channel may have to send a message to find the id of a lost one.
   */
  private static final int MAX_UNCERTAIN_LOOKUPS = 3;

  /** The time after the start of an edit or a cleanup for which a reply waits for its result. */
  private static final long REPLY_WAIT_MILLIS = 1000;

  private enum CallKind {
    SEND,
    EDIT,
    /** A lookup or deletion. */
    CLEANUP
  }

  private final AccountId account;
  private final DeadlineTimer timer;
  private final ChatRateLimiter rateLimiter;
  private final EditRateLimiter editLimiter;
  private final ChatCallExecutor calls;
  private final BackoffState backoffState;
  private final IdempotencyKeys idempotencyKeys;
  private final Runnable wakeUp;
  private final List<Preview> previews = new ArrayList<>();

  /**
   * True until the result of a call is committed, so that a reply never reuses a message whose row
   * is about to change.
   */
  private boolean busy;

  /** The time until which replies wait while {@link #busy} is true. */
  private long replyWaitDeadline;

  PreviewReconciler(
      AccountId account,
      DeadlineTimer timer,
      ChatRateLimiter rateLimiter,
      EditRateLimiter editLimiter,
      ChatCallExecutor calls,
      BackoffState backoffState,
      IdempotencyKeys idempotencyKeys,
      Runnable wakeUp) {
    this.account = account;
    this.timer = timer;
    this.rateLimiter = rateLimiter;
    this.editLimiter = editLimiter;
    this.calls = calls;
    this.backoffState = backoffState;
    this.idempotencyKeys = idempotencyKeys;
    this.wakeUp = wakeUp;
  }

  boolean isBusy() {
    return busy;
  }

  /**
   * Returns true if a reply must wait for the call in flight, either to reuse its message or to
   * follow it in the chat.
   */
  boolean isBlockingReplies() {
    return busy && !timer.checkDeadline(replyWaitDeadline);
  }

  boolean isEmpty() {
    return previews.isEmpty() && !busy;
  }

  void add(Preview preview) {
    previews.add(preview);
  }

  /** Deletes a preview message that a previous process left in the chat. */
  void deleteOrphan(PreviewTable.Row row) {
    if (previews.stream()
        .flatMap(existing -> existing.messages.stream())
        .anyMatch(existing -> existing.row.key().equals(row.key()))) {
      return;
    }
    PreviewMessage message = new PreviewMessage(row);
    message.mayExist = row.platformId() == null;
    Preview orphan = new Preview(row.address(), null);
    orphan.messages.add(message);
    orphan.end(List.of());
    add(orphan);
  }

  /** Returns the preview message that the outbox row can reuse, or null if there is none. */
  @Nullable PreviewMessage findReservedMessage(
      ConfiguredOutlet outlet, long rowNumber, Chunk chunk) {
    if (busy) {
      // The call in flight could overwrite or delete the reply.
      return null;
    }
    for (Preview preview : previews) {
      for (PreviewMessage message : preview.messages) {
        // Reused messages are removed from the list. If this one is not first, an earlier block was
        // sent again and follows it in the chat.
        boolean usable =
            outlet.hasCapability(Capability.EDITS)
                ? !preview.superseded
                : chunk.equals(message.displayed) && message.equals(preview.messages.getFirst());
        if (message.reservedRow == rowNumber && usable && message.row.platformId() != null) {
          return message;
        }
      }
    }
    return null;
  }

  /**
   * Marks the previews at {@code address} as superseded by an outgoing row, except the one that
   * contains {@code reused}.
   */
  void markSuperseded(Address address, @Nullable PreviewMessage reused) {
    for (Preview preview : previews) {
      preview.superseded |=
          preview.address.equals(address)
              && !preview.messages.isEmpty()
              && !preview.messages.contains(reused);
    }
  }

  /** Deletes the message's row, and removes the message from its preview after the commit. */
  void untrackMessage(Transaction transaction, PreviewMessage message) {
    transaction.tables().previews().remove(message.row.key());
    transaction.afterCommit(() -> previews.forEach(preview -> preview.messages.remove(message)));
  }

  void reconcileNext(ConfiguredOutlet outlet) {
    previews.removeIf(preview -> preview.state != State.LIVE && preview.messages.isEmpty());
    if (previews.isEmpty() || !timer.checkDeadline(backoffState.getRetryAt())) {
      return;
    }
    for (Preview preview : previews) {
      if (reconcilePreview(outlet, preview)) {
        return;
      }
    }
  }

  /**
   * Starts the preview's next change if the rate limit allows it. Returns true if a change is
   * needed.
   */
  private boolean reconcilePreview(ConfiguredOutlet outlet, Preview preview) {
    List<PreviewMessage> messages = preview.messages;
    for (int i = 0; i < messages.size(); i++) {
      PreviewMessage message = messages.get(i);
      Chunk desired = preview.getDesiredChunk(i);
      boolean outdated = message.displayed != null && !message.displayed.equals(desired);
      // An unsent message of a kept preview would appear after messages that were written later.
      boolean outOfOrder =
          preview.state == State.KEPT && preview.superseded && message.row.platformId() == null;
      if (desired == null || outOfOrder || (outdated && !outlet.hasCapability(Capability.EDITS))) {
        deleteMessage(outlet, preview, messages.getLast());
        return true;
      }
      if (!desired.equals(message.displayed)) {
        sendOrEdit(outlet, preview, i, requireNonNullElse(message.attempted, desired));
        return true;
      }
    }
    if (preview.state == State.KEPT) {
      postWrite(transaction -> messages.forEach(message -> untrackMessage(transaction, message)));
      return true;
    }
    if (preview.getDesiredChunk(messages.size()) != null) {
      postWrite(transaction -> {
        var row =
            new PreviewTable.Row(
                idempotencyKeys.nextPreviewKey(transaction.now()), account, preview.address, null);
        transaction.tables().previews().put(row);
        transaction.afterCommit(() -> messages.add(new PreviewMessage(row)));
      });
      return true;
    }
    return false;
  }

  private void sendOrEdit(ConfiguredOutlet outlet, Preview preview, int index, Chunk chunk) {
    PreviewMessage message = preview.messages.get(index);
    String id = message.row.platformId();
    Envelope envelope =
        new Envelope(
            preview.address,
            outlet.resolveReplyTo(preview.inReplyTo, index == 0),
            message.row.key(),
            false);
    startCall(
        outlet,
        id == null ? CallKind.SEND : CallKind.EDIT,
        () -> {
          if (id == null) {
            return outlet.delegate().send(envelope, chunk);
          }
          outlet.delegate().editPreview(preview.address, id, chunk);
          return id;
        },
        (transaction, result) -> {
          switch (result) {
            case Result.Success(String sentId)
                when sentId.isEmpty() && outlet.hasCapability(Capability.EDITS) ->
                abandonPreview(transaction, preview);
            case Result.Success(String sentId) -> {
              storePlatformId(transaction, message, sentId);
              transaction.afterCommit(() -> {
                message.displayed = chunk;
                message.attempted = null;
              });
            }
            case Result.Failed(Failure failure, _) when outlet.hasCapability(Capability.EDITS) ->
                handleUpdateFailure(transaction, preview, message, chunk, failure);
            case Result.Failed(Failure.RateLimited _, _),
                Result.Failed(Failure.Unavailable _, _) -> {}
            // The earlier blocks remain, and the outbox sends the others with the reply.
            case Result.Failed _ -> transaction.afterCommit(() -> preview.maxMessages = index);
          }
        });
  }

  private void handleUpdateFailure(
      Transaction transaction,
      Preview preview,
      PreviewMessage message,
      Chunk chunk,
      Failure failure) {
    transaction.afterCommit(() -> message.displayed = null);
    switch (failure) {
      case Failure.Unavailable _ when message.row.platformId() == null ->
          transaction.afterCommit(() -> message.attempted = chunk);
      case Failure.RateLimited _, Failure.Unavailable _ -> {}
      case Failure.Uncertain _ -> {
        // Retrying a send could duplicate the preview. Edits are idempotent.
        if (message.row.platformId() == null) {
          transaction.afterCommit(() -> message.mayExist = true);
          abandonPreview(transaction, preview);
        }
      }
      case Failure.BadFormat _ when !preview.plainTextOnly ->
          transaction.afterCommit(() -> {
            preview.plainTextOnly = true;
            message.attempted = null;
          });
      case Failure.BadFormat _, Failure.MessageGone _, Failure.Rejected _, Failure.ChatMoved _ ->
          abandonPreview(transaction, preview);
    }
  }

  /** Ends a preview that the platform does not accept. The reply is sent as new messages. */
  private void abandonPreview(Transaction transaction, Preview preview) {
    if (preview.state == State.KEPT) {
      preview.messages.forEach(message -> untrackMessage(transaction, message));
    }
    transaction.afterCommit(() -> {
      preview.superseded = true;
      preview.end(List.of());
    });
  }

  private void deleteMessage(ConfiguredOutlet outlet, Preview preview, PreviewMessage message) {
    String id = message.row.platformId();
    if (!outlet.hasCapability(Capability.EDITS) || (id == null && !message.mayExist)) {
      postWrite(transaction -> untrackMessage(transaction, message));
    } else if (id == null) {
      Envelope lookupEnvelope =
          new Envelope(
              preview.address,
              outlet.resolveReplyTo(preview.inReplyTo, preview.messages.size() == 1),
              message.row.key(),
              true);
      startCall(
          outlet,
          CallKind.CLEANUP,
          () -> outlet.delegate().locate(lookupEnvelope),
          (transaction, result) -> {
            if (result instanceof Result.Success(String found) && !found.isEmpty()) {
              storePlatformId(transaction, message, found);
            } else if (!result.isRetryable()
                || message.uncertainLookupCount >= MAX_UNCERTAIN_LOOKUPS) {
              untrackMessage(transaction, message);
            } else if (isUncertain(result)) {
              transaction.afterCommit(() -> message.uncertainLookupCount++);
            }
          });
    } else {
      startCall(
          outlet,
          CallKind.CLEANUP,
          () -> {
            outlet.delegate().delete(preview.address, id);
            return id;
          },
          (transaction, result) -> {
            if (result.isRetryable()) {
              // The message may have been deleted, so a reply must not rely on its content.
              transaction.afterCommit(() -> message.displayed = null);
            } else {
              untrackMessage(transaction, message);
            }
          });
    }
  }

  private static boolean isUncertain(Result result) {
    return result instanceof Result.Failed(Failure.Uncertain _, _);
  }

  private static void storePlatformId(Transaction transaction, PreviewMessage message, String id) {
    if (message.row.platformId() == null) {
      PreviewTable.Row confirmed = message.row.withPlatformId(id);
      transaction.tables().previews().put(confirmed);
      transaction.afterCommit(() -> message.row = confirmed);
    }
  }

  private void startCall(
      ConfiguredOutlet outlet,
      CallKind kind,
      PlatformCallExecutor.Call call,
      BiConsumer<Transaction, Result> resultHandler) {
    BooleanSupplier chatPermit = () -> rateLimiter.tryAcquireLowPriority(outlet);
    boolean permitted =
        switch (kind) {
          case SEND -> chatPermit.getAsBoolean();
          case EDIT -> editLimiter.tryAcquireForPreview(outlet, chatPermit);
          case CLEANUP -> !editLimiter.isPaused() && chatPermit.getAsBoolean();
        };
    if (!permitted) {
      return;
    }
    busy = true;
    replyWaitDeadline =
        kind == CallKind.SEND ? DeadlineTimer.NEVER : timer.now() + REPLY_WAIT_MILLIS;
    calls.executeAndStore(
        call,
        kind != CallKind.SEND && outlet.hasEditRate()
            ? editLimiter::applyRetryAfter
            : calls::applyRetryAfter,
        (transaction, result) -> {
          resultHandler.accept(transaction, result);
          transaction.afterCommit(() -> {
            if (result instanceof Result.Success) {
              backoffState.reset();
            } else {
              backoffState.recordFailure(Backoff.RECONNECT);
            }
            resume();
          });
        });
  }

  private void postWrite(Consumer<Transaction> change) {
    busy = true;
    replyWaitDeadline = DeadlineTimer.NEVER;
    calls.postWrite(transaction -> {
      change.accept(transaction);
      transaction.afterCommit(this::resume);
    });
  }

  private void resume() {
    busy = false;
    wakeUp.run();
  }
}
