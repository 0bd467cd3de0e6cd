package dev.laneway.pipeline.api;

import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Transactional operations on sessions, for gateway components such as background tasks. */
public interface SessionControl {
  /** Opens a session for modification. The result is empty if another node owns it. */
  Optional<SessionHandle> tryOpen(Transaction transaction, String sessionKey);

  /**
   * Queues an internal prompt as a follow-up, bypassing admission and command parsing. If its
   * source id is already stored, that message is returned, so a repeated submission runs once.
   *
   * @param kind {@link ExecutionOptions.Kind#REPORT} or {@link ExecutionOptions.Kind#BACKGROUND}
   * @param taskId the background task that the prompt belongs to; empty if none
   */
  StoredMessage submitPrompt(
      Transaction transaction,
      AdmittedMessage prompt,
      ExecutionOptions.Kind kind,
      List<String> lanes,
      String taskId);

  /**
   * Cancels the message with the platform id {@code messageId}, on whichever node owns its session.
   */
  void cancelMessage(
      Transaction transaction, String sessionKey, String messageId, Requester requester);

  /**
   * Returns true if the session is idle on this node and {@code lane} has a free permit and no
   * queue.
   */
  boolean canStartImmediately(Transaction transaction, String sessionKey, String lane);

  /**
   * Locks an unloaded session for this transaction without loading it, so that its rows can be
   * deleted.
   *
   * @return false if the session is loaded or another node owns it
   */
  boolean tryLockUnloaded(Transaction transaction, String sessionKey);

  /**
   * Returns the numbers of the messages that the pipeline refers to, which retention must not
   * delete.
   */
  Set<Long> listPinnedMessages(Transaction transaction);

  /** Sets the title, on whichever node owns the session. Thread-safe. */
  CompletableFuture<?> renameSession(String sessionKey, String title);

  /** Tells the clients of every node about {@code change} if {@code transaction} commits. */
  void publishChange(Transaction transaction, String sessionKey, SessionChange change);

  /**
   * Returns the latest private message of each owner in {@code config} who has sent one.
   * Thread-safe.
   */
  List<StoredMessage> listOwnerMessages(Tables tables, CommandsConfig config);
}
