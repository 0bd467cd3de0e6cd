package dev.laneway.pipeline.assemble;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.WaitRecorder;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.queue.Timers;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.WaitCause;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stores users' messages and aggregates those that belong together: the fragments of a split paste,
 * an album, or a burst within the debounce interval. A group also stays pending while its
 * attachments download, and further messages from the sender join it. A single short message is
 * passed on without delay, unless an earlier voice note of its session is being transcribed.
 */
public final class MessageAggregator {
  private static final long PASTE_TIMEOUT_MILLIS = 1500;
  private static final long ALBUM_TIMEOUT_MILLIS = 1000;
  private static final long MAX_AGGREGATION_MILLIS = 10_000;

  /** The maximum number of messages in one group. */
  public static final int MAX_FRAGMENTS = 50;

  /**
   * Clients split a long paste at a line or word boundary, so a fragment can be shorter than the
   * paste limit.
   */
  private static final double SPLIT_THRESHOLD_RATIO = 0.9;

  private record Key(String sessionKey, String senderId, MessageSource.BatchingKey batchingKey) {
    static Key of(String sessionKey, MessageSource source) {
      return new Key(sessionKey, source.senderId(), source.toBatchingKey());
    }
  }

  private static final class PendingGroup {
    final Key key;
    final MessageGroup group;
    final long startedAt;
    Timers.@Nullable Timer timer;
    boolean quotaExceeded;

    /** True if the group waits only because its text may be the comment on a forward. */
    boolean possibleComment;

    PendingGroup(MessageGroup group, long startedAt) {
      this.key = Key.of(group.session().key(), group.source());
      this.group = group;
      this.startedAt = startedAt;
    }
  }

  private final TransactionLoop loop;
  private final SessionCache sessions;
  private final MessageLifecycle lifecycle;
  private final AccountRegistry accounts;
  private final Supplier<PipelineSettings> settings;
  private final AttachmentDownloader downloader;
  private final AttachmentRecorder recorder;
  private final BiConsumer<Transaction, MessageGroup> onComplete;
  private final Map<MessageGroup, PendingGroup> pendingByGroup = new HashMap<>();
  private final Map<Key, PendingGroup> openByKey = new HashMap<>();

  /**
   * The groups that complete in arrival order, by session key: one with audio, and all later ones.
   */
  private final Map<String, SequencedSet<PendingGroup>> orderedBySession = new HashMap<>();

  /**
   * Creates an aggregator.
   *
   * @param onComplete receives each group that is ready for the session queue
   */
  public MessageAggregator(
      TransactionLoop loop,
      SessionCache sessions,
      MessageLifecycle lifecycle,
      AccountRegistry accounts,
      Supplier<PipelineSettings> settings,
      AttachmentDownloader downloader,
      BiConsumer<Transaction, MessageGroup> onComplete) {
    this.loop = loop;
    this.sessions = sessions;
    this.lifecycle = lifecycle;
    this.accounts = accounts;
    this.settings = settings;
    this.downloader = downloader;
    this.recorder = new AttachmentRecorder(lifecycle, settings);
    this.onComplete = onComplete;
  }

  /**
   * Stores a message and its inline {@code files}, and passes its group on when the group is
   * complete.
   */
  public StoredMessage addMessage(
      Transaction transaction,
      Session session,
      AdmittedMessage admitted,
      ExecutionOptions options,
      List<FileData> files) {
    MessageSource source = admitted.source();
    MessageContent content = admitted.content();
    boolean textOnly = files.isEmpty() && content.downloads().isEmpty();
    long debounceMillis =
        settings.get().messages().inbound().getDebounce(source.account().channel()).toMillis();
    boolean hasInlineSettings = options.settings().hasInline();
    long timeoutMillis =
        Math.max(
            getFragmentTimeoutMillis(source, content),
            textOnly && !hasInlineSettings ? debounceMillis : 0);
    PendingGroup pending = openByKey.get(Key.of(session.key(), source));
    if (pending != null && pending.possibleComment && content.album().isEmpty()) {
      openByKey.remove(pending.key, pending);
      scheduleCompletion(transaction, pending, 0);
      pending = null;
    }
    long commentMillis =
        pending == null && textOnly && timeoutMillis == 0 ? getCommentTimeoutMillis(source) : 0;
    timeoutMillis += commentMillis;
    if (pending == null
        && textOnly
        && timeoutMillis == 0
        && !orderedBySession.containsKey(session.key())) {
      MessageGroup group =
          lifecycle.createGroup(transaction, session, admitted, options, Phase.QUEUED);
      onComplete.accept(transaction, group);
      return group.first();
    }
    if (pending == null) {
      pending =
          addPending(
              lifecycle.createGroup(transaction, session, admitted, options, Phase.ASSEMBLING));
    } else {
      lifecycle.addFragment(transaction, pending.group, admitted, options);
    }
    pending.possibleComment = commentMillis > 0;
    MessageGroup group = pending.group;
    if (!files.isEmpty()) {
      pending.quotaExceeded |= !recorder.stageFiles(transaction, group, files);
    }
    reserveQueuePosition(pending);
    downloadNextAttachment(transaction, pending, group.fragments().getLast());
    long remainingMillis =
        pending.startedAt + Math.max(MAX_AGGREGATION_MILLIS, debounceMillis) - loop.timers().now();
    boolean full = group.fragments().size() >= MAX_FRAGMENTS;
    if (full) {
      openByKey.remove(pending.key, pending);
    }
    scheduleCompletion(transaction, pending, full ? 0 : Math.min(timeoutMillis, remainingMillis));
    return group.fragments().getLast();
  }

  /** Resumes aggregating a group after a restart. Further fragments may still arrive. */
  public void restoreGroup(Transaction transaction, MessageGroup group) {
    PendingGroup pending = addPending(group);
    reserveQueuePosition(pending);
    group.fragments().forEach(fragment -> downloadNextAttachment(transaction, pending, fragment));
    scheduleCompletion(
        transaction,
        pending,
        getFragmentTimeoutMillis(group.source(), group.fragments().getLast().content()));
  }

  public boolean isPending(MessageGroup group) {
    return pendingByGroup.containsKey(group);
  }

  /** Removes {@code group} without passing it on. Returns true if it was pending. */
  public boolean removeGroup(MessageGroup group) {
    PendingGroup pending = pendingByGroup.remove(group);
    if (pending == null) {
      return false;
    }
    openByKey.remove(pending.key, pending);
    cancelTimer(pending);
    releaseQueuePosition(pending);
    return true;
  }

  private void reserveQueuePosition(PendingGroup pending) {
    String sessionKey = pending.key.sessionKey();
    if (orderedBySession.containsKey(sessionKey)
        || pending.group.fragments().stream()
            .flatMap(fragment -> fragment.content().downloads().stream())
            .anyMatch(remote -> remote.mediaType().startsWith("audio/"))) {
      orderedBySession.computeIfAbsent(sessionKey, _ -> new LinkedHashSet<>()).add(pending);
    }
  }

  private void releaseQueuePosition(PendingGroup pending) {
    SequencedSet<PendingGroup> ordered = orderedBySession.get(pending.key.sessionKey());
    if (ordered == null || !ordered.remove(pending)) {
      return;
    }
    if (ordered.isEmpty()) {
      orderedBySession.remove(pending.key.sessionKey());
      return;
    }
    PendingGroup next = ordered.getFirst();
    loop.post(transaction -> {
      if (isPending(next.group)) {
        sessions.touch(transaction, next.group.session());
        completeIfReady(transaction, next);
      }
    });
  }

  private boolean hasPredecessor(PendingGroup pending) {
    SequencedSet<PendingGroup> ordered = orderedBySession.get(pending.key.sessionKey());
    return ordered != null && ordered.contains(pending) && !ordered.getFirst().equals(pending);
  }

  /** Completes {@code group} if it was waiting only for the attachments of a deleted fragment. */
  public void onFragmentDeleted(Transaction transaction, MessageGroup group) {
    PendingGroup pending = pendingByGroup.get(group);
    if (pending != null) {
      completeIfReady(transaction, pending);
    }
  }

  /**
   * Returns how long to wait for the next fragment of a paste or album, or 0 if {@code content} is
   * neither.
   */
  public long getFragmentTimeoutMillis(MessageSource source, MessageContent content) {
    if (!content.album().isEmpty()) {
      return ALBUM_TIMEOUT_MILLIS;
    }
    return isNearPasteLimit(source, content) ? PASTE_TIMEOUT_MILLIS : 0;
  }

  /** Returns how long a text waits for a forward that it may be the comment on. */
  public long getCommentTimeoutMillis(MessageSource source) {
    return accounts
        .find(source.account())
        .map(connected -> connected.traits().commentTimeout().toMillis())
        .orElse(0L);
  }

  /**
   * Returns true if the sender's next message continues a split paste. Reads the store, because a
   * paste can outlast its pending group and the process.
   */
  public boolean continuesPaste(Transaction transaction, MessageSource source) {
    return transaction.tables().messages().listLatestFromSender(source.senderId(), 1).stream()
        .filter(last ->
            last.source().toBatchingKey().equals(source.toBatchingKey())
                && isNearPasteLimit(source, last.content()))
        .anyMatch(last ->
            last.state().phase() == Phase.ASSEMBLING
                || Duration.between(last.receivedAt(), transaction.now()).abs().toMillis()
                    < PASTE_TIMEOUT_MILLIS);
  }

  private boolean isNearPasteLimit(MessageSource source, MessageContent content) {
    int limit =
        accounts
            .find(source.account())
            .flatMap(connected -> connected.traits().capabilities())
            .map(Capabilities::pasteLimit)
            .orElse(0);
    return limit > 0 && content.text().length() >= limit * SPLIT_THRESHOLD_RATIO;
  }

  private PendingGroup addPending(MessageGroup group) {
    PendingGroup pending = new PendingGroup(group, loop.timers().now());
    pendingByGroup.put(group, pending);
    openByKey.put(pending.key, pending);
    return pending;
  }

  private void scheduleCompletion(Transaction transaction, PendingGroup pending, long millis) {
    cancelTimer(pending);
    if (millis <= 0) {
      completeIfReady(transaction, pending);
      return;
    }
    Runnable onTimeout =
        () -> {
          pending.timer = null;
          if (isPending(pending.group)) {
            sessions.touch(loop.currentTransaction(), pending.group.session());
            completeIfReady(loop.currentTransaction(), pending);
          }
        };
    pending.timer = loop.timers().schedule(millis, onTimeout);
    recordWait(transaction, pending.group);
  }

  private static void cancelTimer(PendingGroup pending) {
    if (pending.timer != null) {
      pending.timer.cancel();
      pending.timer = null;
    }
  }

  /**
   * Downloads the fragment's next attachment. Sequential downloads preserve the order of
   * attachments.
   */
  private void downloadNextAttachment(
      Transaction transaction, PendingGroup pending, StoredMessage fragment) {
    if (fragment.content().downloads().isEmpty()) {
      return;
    }
    MessageGroup group = pending.group;
    Attachment.Remote remote = fragment.content().downloads().getFirst();
    BiConsumer<Transaction, AttachmentProcessor.Result> onDownloaded =
        (resultTransaction, result) -> {
          sessions.touch(resultTransaction, group.session());
          pending.quotaExceeded |=
              !recorder.recordResult(resultTransaction, group, fragment.number(), remote, result);
          downloadNextAttachment(
              resultTransaction, pending, group.findFragment(fragment.number()).orElseThrow());
          completeIfReady(resultTransaction, pending);
        };
    BooleanSupplier isStillNeeded =
        () -> isPending(pending.group) && group.findFragment(fragment.number()).isPresent();
    transaction.afterCommit(() ->
        downloader.download(
            fragment,
            settings.get().interceptors(),
            getAgentId(group),
            remote,
            isStillNeeded,
            onDownloaded));
  }

  private String getAgentId(MessageGroup group) {
    return SessionKey.resolve(group.session().key(), settings.get().defaultAgent()).agentId();
  }

  private void completeIfReady(Transaction transaction, PendingGroup pending) {
    MessageGroup group = pending.group;
    if (pending.timer != null || hasDownloads(group)) {
      recordWait(transaction, group);
      return;
    }
    if (hasPredecessor(pending)) {
      WaitRecorder.recordWait(transaction, group.first(), WaitCause.EARLIER_MESSAGES, "");
      return;
    }
    removeGroup(group);
    if (pending.quotaExceeded) {
      lifecycle.end(transaction, group, AttachmentQuota.createRefusal(settings.get().limits()));
      return;
    }
    if (group.fragments().stream().allMatch(fragment -> fragment.content().isEmpty())) {
      lifecycle.end(
          transaction, group, OutcomeRecord.of(Outcome.REFUSED, "nothing in it could be read"));
      return;
    }
    lifecycle.updateState(transaction, group, state -> state.withPhase(Phase.QUEUED));
    onComplete.accept(transaction, group);
  }

  private static void recordWait(Transaction transaction, MessageGroup group) {
    WaitRecorder.recordWait(
        transaction,
        group.first(),
        hasDownloads(group) ? WaitCause.DOWNLOADS : WaitCause.FRAGMENTS,
        "");
  }

  private static boolean hasDownloads(MessageGroup group) {
    return group.fragments().stream()
        .anyMatch(fragment -> !fragment.content().downloads().isEmpty());
  }
}
