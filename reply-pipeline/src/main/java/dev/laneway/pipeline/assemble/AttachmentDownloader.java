package dev.laneway.pipeline.assemble;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.pipeline.api.AttachmentProcessor.Result;
import dev.laneway.pipeline.api.AttachmentProcessor.Unreadable;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Downloads and processes attachments off the writer thread, with limits on concurrency and total
 * size that bound heap use.
 */
public final class AttachmentDownloader {
  private static final Logger log = LoggerFactory.getLogger(AttachmentDownloader.class);
  private static final int MAX_CONCURRENT_DOWNLOADS = 4;

  /** A larger file is downloaded only when no other download is active. */
  private static final long MAX_CONCURRENT_BYTES = 32 << 20;

  /** The minimum that a file counts while it is processed. It bounds the number of such files. */
  private static final long MIN_RESERVED_BYTES = 1 << 20;

  private static final int MAX_ATTEMPTS = 3;
  private static final long RETRY_DELAY_MILLIS = 2000;

  private final TransactionLoop loop;
  private final AccountRegistry accounts;
  private final Executor blockingExecutor;
  private final Store store;
  private final AttachmentProcessor processor;
  private final Queue<Download> queued = new ArrayDeque<>();
  private int activeCount;
  private long activeBytes;

  public AttachmentDownloader(
      TransactionLoop loop,
      AccountRegistry accounts,
      Executor blockingExecutor,
      Store store,
      AttachmentProcessor processor) {
    this.store = store;
    this.processor = processor;
    this.loop = loop;
    this.accounts = accounts;
    this.blockingExecutor = blockingExecutor;
  }

  private long getMaxBytes(AccountId account) {
    return (long)
            accounts
                .find(account)
                .map(ConnectedAccount::config)
                .orElse(AccountConfig.DEFAULTS)
                .mediaMaxMb()
        << 20;
  }

  /**
   * Enqueues a download. A later transaction calls {@code onComplete}, unless {@code isStillNeeded}
   * returns false.
   */
  void download(
      StoredMessage message,
      InterceptorChain interceptors,
      String agentId,
      Attachment.Remote remote,
      BooleanSupplier isStillNeeded,
      BiConsumer<Transaction, Result> onComplete) {
    new Download(message, interceptors, agentId, remote, isStillNeeded, onComplete).enqueue();
  }

  private void startNext() {
    while (activeCount < MAX_CONCURRENT_DOWNLOADS
        && !queued.isEmpty()
        && (activeBytes == 0
            || activeBytes + queued.element().expectedBytes <= MAX_CONCURRENT_BYTES)) {
      queued.remove().start();
    }
  }

  private final class Download {
    private final AccountId account;
    private final String sessionKey;
    private final MessageSource source;
    private final InterceptorChain interceptors;
    private final String agentId;
    private final Attachment.Remote remote;
    private final BooleanSupplier isStillNeeded;
    private final BiConsumer<Transaction, Result> onComplete;
    private final long expectedBytes;
    private int attemptCount;
    private long reservedBytes;
    private boolean isTransferring;

    Download(
        StoredMessage message,
        InterceptorChain interceptors,
        String agentId,
        Attachment.Remote remote,
        BooleanSupplier isStillNeeded,
        BiConsumer<Transaction, Result> onComplete) {
      this.account = message.source().account();
      this.sessionKey = message.sessionKey();
      this.source = message.source();
      this.interceptors = interceptors;
      this.agentId = agentId;
      this.remote = remote;
      this.isStillNeeded = isStillNeeded;
      this.onComplete = onComplete;
      long maxBytes = getMaxBytes(account);
      this.expectedBytes = remote.size() > 0 ? Math.min(remote.size(), maxBytes) : maxBytes;
    }

    void enqueue() {
      queued.add(this);
      startNext();
    }

    void start() {
      if (isStillNeeded.getAsBoolean()) {
        activeCount++;
        isTransferring = true;
        reservedBytes = expectedBytes;
        activeBytes += expectedBytes;
        attemptCount++;
        blockingExecutor.execute(this::runAttempt);
      }
    }

    private void runAttempt() {
      try {
        postResult(downloadAndProcess());
      } catch (ChannelException e) {
        boolean permanent = e.failure() instanceof Failure.Rejected;
        postFailure(
            permanent ? String.valueOf(e.getMessage()) : "the download failed", e, !permanent);
      } catch (InterruptedException | RuntimeException | OutOfMemoryError e) {
        postFailure("the download failed", e, true);
      }
    }

    private Result downloadAndProcess() throws ChannelException, InterruptedException {
      Optional<Unreadable> placeholderResult = InlineFileInterceptor.findUnreadable(remote);
      if (placeholderResult.isPresent()) {
        return placeholderResult.get();
      }
      long maxBytes = getMaxBytes(account);
      var tooLarge = new Unreadable("it is larger than " + (maxBytes >> 20) + " MB", false);
      if (remote.size() > maxBytes) {
        return tooLarge;
      }
      if (remote.mediaType().startsWith("video/")) {
        return new Unreadable("videos are not supported", false);
      }
      Optional<String> stagedFileId = AttachmentRecorder.findStagedFileId(remote);
      byte[] bytes =
          stagedFileId.isPresent()
              ? store
                  .read(tables -> tables.files().get(sessionKey, stagedFileId.get()))
                  .orElseThrow()
                  .bytes()
              : accounts.find(account).orElseThrow().channel().download(remote, maxBytes);
      if (bytes.length > maxBytes) {
        return tooLarge;
      }
      long retainedBytes = Math.max(MIN_RESERVED_BYTES, bytes.length);
      loop.post(_ -> releaseCapacity(retainedBytes));
      Result result =
          processor.processAttachment(
              agentId, new FileData(remote.name(), remote.mediaType(), bytes));
      // A staged text file was intercepted before it was stored.
      boolean isIntercepted =
          stagedFileId.isPresent()
              && result instanceof AttachmentProcessor.Usable usable
              && usable.pdfText() == null
              && Arrays.equals(usable.file().bytes(), bytes);
      return isIntercepted
          ? result
          : AttachmentInterceptor.interceptResult(interceptors, result, source);
    }

    /** Ends the transfer, so that slow processing does not delay other downloads. */
    private void releaseCapacity(long retainedBytes) {
      activeCount -= isTransferring ? 1 : 0;
      isTransferring = false;
      activeBytes += retainedBytes - reservedBytes;
      reservedBytes = retainedBytes;
      startNext();
    }

    private void postFailure(String reason, Throwable cause, boolean retryable) {
      log.warn("Attachment download failed for account {}: {}", account, cause.getMessage());
      postResult(new Unreadable(reason, retryable));
    }

    private void postResult(Result result) {
      loop.post(transaction -> {
        releaseCapacity(0);
        if (result instanceof Unreadable unreadable
            && unreadable.retryable()
            && attemptCount < MAX_ATTEMPTS) {
          loop.timers().schedule(RETRY_DELAY_MILLIS * attemptCount, this::enqueue);
        } else if (isStillNeeded.getAsBoolean()) {
          onComplete.accept(transaction, result);
        }
      });
    }
  }
}
