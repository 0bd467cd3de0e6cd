package dev.laneway.pipeline.delivery;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.delivery.Preview.State;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A reply stream whose preview this node displays. The run appends text under this object's lock.
 * At intervals the text is rendered off the writer thread, one rendering at a time, and passed to
 * the {@link Preview}. The buffer is limited to what a preview can display, which bounds the cost
 * of a rendering.
 *
 * <p>On a platform with drafts, a {@link DraftPreview} reads the text instead, until the platform
 * declines it.
 */
public final class LocalReplyStream implements DeliveryService.ReplyStream {
  /** A reply that completes within this delay has no preview. */
  static final long FIRST_PREVIEW_DELAY_MILLIS = 400;

  /** A reply that completes within this delay has no draft, and so costs one call. */
  private static final long FIRST_DRAFT_DELAY_MILLIS = 20;

  private static final long RENDER_INTERVAL_MILLIS = 1000;

  private final TransactionLoop loop;
  private final OutletResolver outlets;
  private final PlatformCallExecutor executor;
  private final ChatSchedulerRegistry schedulers;
  private final OutboxWriter writer;
  private final IdempotencyKeys idempotencyKeys;
  private final ChatKey chat;
  private final DeliveryTarget target;

  /** Null if the account does not display previews. */
  private final @Nullable ConfiguredOutlet streamingOutlet;

  // The fields from text to ended are guarded by this.
  private final StringBuilder text = new StringBuilder();
  private String toolName = "";
  private boolean replaceText;
  private boolean changed;
  private boolean scheduled;
  private boolean everRendered;
  private boolean usesDraft;
  private long firstPreviewDelayMillis = FIRST_PREVIEW_DELAY_MILLIS;
  private boolean ended;

  /** Null until the first rendering completes. */
  private @Nullable Preview preview;

  /** Null until the first text is due, and after the platform has declined it. */
  private @Nullable DraftPreview draft;

  LocalReplyStream(
      DeliveryTarget target,
      TransactionLoop loop,
      OutletResolver outlets,
      PlatformCallExecutor executor,
      ChatSchedulerRegistry schedulers,
      OutboxWriter writer,
      IdempotencyKeys idempotencyKeys) {
    this.target = target;
    this.loop = loop;
    this.outlets = outlets;
    this.executor = executor;
    this.schedulers = schedulers;
    this.writer = writer;
    this.idempotencyKeys = idempotencyKeys;
    this.chat = new ChatKey(target.source().account(), target.source().address().chat());
    this.streamingOutlet = outlets.findStreamingOutlet(chat.account()).orElse(null);
    this.usesDraft = streamingOutlet != null && streamingOutlet.usesDrafts();
  }

  @Override
  public synchronized void append(String delta) {
    if (streamingOutlet == null || ended || delta.isEmpty()) {
      return;
    }
    if (replaceText) {
      text.setLength(0);
      replaceText = false;
    }
    int remainingCapacity =
        ReplyRenderer.MAX_PREVIEW_MESSAGES * streamingOutlet.getTextLimit() - text.length();
    if (remainingCapacity > 0 || !toolName.isEmpty()) {
      text.append(delta, 0, Math.clamp(remainingCapacity, 0, delta.length()));
      toolName = "";
      scheduleRefresh();
    }
  }

  @Override
  public synchronized void restart() {
    replaceText = true;
  }

  @Override
  public synchronized void showTool(String name) {
    if (streamingOutlet != null
        && !ended
        && streamingOutlet.getStreamingMode() == Streaming.PARTIAL) {
      toolName = Excerpts.truncateToLine(name, 60);
      scheduleRefresh();
    }
  }

  private synchronized void scheduleRefresh() {
    changed = true;
    if (scheduled) {
      return;
    }
    if (!usesDraft) {
      scheduled = true;
      long delay = everRendered ? RENDER_INTERVAL_MILLIS : firstPreviewDelayMillis;
      loop.post(_ -> loop.timers().schedule(delay, this::refreshPreview));
    } else if (!toolName.isEmpty() || !text.chars().allMatch(Character::isWhitespace)) {
      scheduled = true;
      // The first task takes no lock, because the writer can start it before this thread unlocks.
      loop.post(draft == null ? this::scheduleDraft : _ -> refreshDraft());
    }
  }

  private void scheduleDraft(Transaction transaction) {
    Instant now = transaction.now();
    loop.timers().schedule(FIRST_DRAFT_DELAY_MILLIS, () -> startDraft(now));
  }

  private synchronized void refreshDraft() {
    if (draft != null) {
      draft.markChanged();
      schedulers.dispatch(chat);
    }
  }

  private synchronized void startDraft(Instant now) {
    if (ended || draft != null || !usesDraft) {
      return;
    }
    MessageSource source = target.source();
    var request =
        new DraftRequest(
            source.address(),
            idempotencyKeys.nextDraftKey(now),
            target.fromUser() ? source.id() : null,
            // The stored id has the channel's name as a prefix.
            target.fromUser()
                ? source.senderId().substring(source.senderId().indexOf(':') + 1)
                : null);
    var started = new DraftPreview(request, new DraftPreview.State.Live(new DraftSource()));
    draft = started;
    schedulers.update(chat, scheduler -> scheduler.addDraft(started));
  }

  private final class DraftSource implements DraftPreview.Source {
    private final long firstTextAt = loop.timers().now() - FIRST_DRAFT_DELAY_MILLIS;

    @Override
    public DraftContent takeContent() {
      synchronized (LocalReplyStream.this) {
        scheduled = false;
        return getContent();
      }
    }

    @Override
    public void fallBackToEdits() {
      synchronized (LocalReplyStream.this) {
        draft = null;
        usesDraft = false;
        firstPreviewDelayMillis =
            Math.max(0, firstTextAt + FIRST_PREVIEW_DELAY_MILLIS - loop.timers().now());
        // Without edits it stays set, so that no refresh is ever scheduled.
        scheduled = !requireNonNull(streamingOutlet).hasCapability(Capability.EDITS);
        scheduleRefresh();
      }
    }
  }

  private synchronized DraftContent getContent() {
    // A delta may end in the middle of a surrogate pair.
    boolean endsWithHighSurrogate =
        !text.isEmpty() && Character.isHighSurrogate(text.charAt(text.length() - 1));
    return new DraftContent(
        text.substring(0, text.length() - (endsWithHighSurrogate ? 1 : 0)),
        toolName.isEmpty() ? null : toolName);
  }

  private synchronized void refreshPreview() {
    if (!ended) {
      changed = false;
      everRendered = true;
      renderPreview(this::onPreviewRendered);
    }
  }

  private synchronized void onPreviewRendered(Optional<List<Chunk>> chunks) {
    if (ended) {
      return;
    }
    chunks.ifPresent(this::updatePreview);
    scheduled = false;
    if (changed) {
      scheduleRefresh();
    }
  }

  private synchronized void renderPreview(Consumer<Optional<List<Chunk>>> resultHandler) {
    ConfiguredOutlet outlet = requireNonNull(streamingOutlet);
    String markdown = getContent().toMarkdownWithStatus();
    executor.executeOffLoop(
        () -> Optional.of(ReplyRenderer.renderPreview(outlet, markdown)),
        Optional.<List<Chunk>>empty(),
        (_, chunks) -> resultHandler.accept(chunks));
  }

  private void updatePreview(List<Chunk> chunks) {
    schedulers.update(
        chat,
        scheduler -> {
          if (preview == null) {
            preview =
                new Preview(
                    target.source().address(), target.fromUser() ? target.source().id() : null);
            scheduler.addPreview(preview);
          }
          preview.setContent(chunks, State.LIVE);
        });
  }

  @Override
  public DeliveryService.RenderedReply render(String markdown, List<StoredFile> files) {
    if (outlets.isHistoryOnly(chat.account())) {
      return _ -> discardPreview();
    }
    List<Payload> payloads =
        ReplyRenderer.renderReply(
            outlets.findOutlet(chat.account()).orElse(null), markdown, files, wasRendered());
    String singleChunkSource =
        payloads.stream().filter(Payload.Text.class::isInstance).count() == 1 ? markdown : null;
    return new OutboxReply(
        target,
        payloads.size(),
        transaction -> {
          markEnded();
          transaction.onRollback(_ -> discardPreview());
          List<Long> rowNumbers = writer.enqueue(transaction, target, payloads);
          transaction.afterCommit(() -> endPreview(rowNumbers, singleChunkSource));
        });
  }

  /** Ends the stream after its reply was enqueued elsewhere as {@code rowNumbers}. */
  public void onReplyStored(List<Long> rowNumbers) {
    markEnded();
    endPreview(rowNumbers, null);
  }

  @Override
  public synchronized void keep() {
    if (markEnded() && mayBeDisplayed()) {
      toolName = "";
      String markdown = getContent().markdown();
      renderPreview(chunks -> keepPreview(chunks.orElse(List.of()), markdown));
    }
  }

  private void keepPreview(List<Chunk> chunks, String markdown) {
    finishPreview(
        current -> current.setContent(chunks, State.KEPT),
        current ->
            current.end(
                chunks.isEmpty()
                    ? new DraftPreview.State.Discarded()
                    : new DraftPreview.State.Kept(
                        chunks.getFirst(), chunks.size() == 1 ? markdown : null)));
  }

  @Override
  public void discard() {
    if (markEnded() && mayBeDisplayed()) {
      loop.post(_ -> discardPreview());
    }
  }

  /** Marks the stream as ended. Returns false if it had already ended. */
  private synchronized boolean markEnded() {
    boolean wasOpen = !ended;
    ended = true;
    return wasOpen;
  }

  private synchronized boolean wasRendered() {
    return everRendered;
  }

  private synchronized boolean mayBeDisplayed() {
    return everRendered || draft != null;
  }

  private void discardPreview() {
    endPreview(List.of(), null);
  }

  private void endPreview(List<Long> rowNumbers, @Nullable String markdown) {
    finishPreview(current -> current.end(rowNumbers), current -> current.end(rowNumbers, markdown));
  }

  /** Applies the final change to the preview or the draft, if one exists. */
  private synchronized void finishPreview(
      Consumer<Preview> change, Consumer<DraftPreview> draftChange) {
    loop.checkInLoop();
    if (draft != null) {
      draftChange.accept(draft);
      draft = null;
      schedulers.dispatch(chat);
    }
    if (preview != null) {
      change.accept(preview);
      preview = null;
      schedulers.dispatch(chat);
    }
  }
}
