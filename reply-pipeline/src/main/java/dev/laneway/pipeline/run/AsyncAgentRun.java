package dev.laneway.pipeline.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.outage.ProviderCallTracker;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.ModelUsage;
import dev.laneway.pipeline.session.TokenQuota;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.queue.Run;
import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The non-blocking form of {@link AgentRun}, which documents each operation. Thread-safe. Once the
 * run has ended, each future fails and nothing is written.
 */
public final class AsyncAgentRun {
  private final RunServices services;
  private final Run<MessageGroup> runHandle;
  private final RunContext context;
  private final RunStateWriter writer;
  private final StreamBuffer buffer;
  private final ProviderCallTracker providerCalls;
  private final RunNotifications notifications = new RunNotifications();
  private final List<StoredFile> files = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> pendingProviderData = new AtomicReference<>("");

  /** The model of the latest provider call, to which token usage is attributed. */
  private volatile String model = "";

  // Confined to the writer thread.
  private boolean launched;

  private final List<Runnable> deactivationHooks = new ArrayList<>(0);
  private @Nullable CompletableFuture<Boolean> permitsReacquired;

  AsyncAgentRun(
      RunServices services,
      Run<MessageGroup> runHandle,
      RunContext context,
      RunStateWriter writer,
      StreamBuffer buffer,
      ProviderCallTracker providerCalls) {
    this.services = services;
    this.runHandle = runHandle;
    this.context = context;
    this.writer = writer;
    this.buffer = buffer;
    this.providerCalls = providerCalls;
  }

  public RunContext context() {
    return context;
  }

  public Optional<ProviderCall> tryBeginProviderCall(String provider) {
    Optional<ProviderCall> call = providerCalls.tryBeginCall(provider);
    if (call.isPresent()) {
      model = provider;
    }
    return call;
  }

  String getLatestModel() {
    return model;
  }

  public void streamDelta(String text) {
    runHandle.progress(true);
    buffer.append(text).ifPresent(this::commitTruncatedAnswer);
  }

  public void reportProgress(RunActivity activity) {
    runHandle.progress(activity instanceof RunActivity.ModelCall);
    if (activity instanceof RunActivity.ToolUse(String name)) {
      buffer.reportTool(name);
    }
  }

  /** Sets how the watchdog checks that the run's thread is alive. */
  public void setLivenessCheck(BooleanSupplier alive) {
    runHandle.watch(alive);
  }

  public Registration onAbort(Runnable listener) {
    return notifications.onAbort(listener);
  }

  public boolean isSessionDiscarded() {
    return writer.session().isDiscarded();
  }

  public boolean isAborted() {
    return notifications.isAborted();
  }

  public void onSteer(Runnable listener) {
    notifications.onSteer(listener);
  }

  public CompletableFuture<Optional<SteeringBatch>> takeSteers() {
    if (!notifications.hasPendingSteers() && !notifications.isAborted()) {
      return completedFuture(Optional.empty());
    }
    return write(transaction -> {
      // More steers can be pending behind a reserved one.
      if (!writer.hasReservedSteer()) {
        notifications.clearPendingSteers();
      }
      Optional<SteeringBatch> steers = writer.takeSteers();
      steers.ifPresent(_ -> writer.session().publishUpdate(transaction));
      return steers;
    });
  }

  List<StoredMessage> listTakenSteers() {
    return writer.listTakenSteers();
  }

  public CompletableFuture<?> consumeSteers(SteeringBatch steers) {
    return writeVoid(transaction -> writer.consumeSteers(transaction, steers));
  }

  public CompletableFuture<?> requeueSteers(SteeringBatch steers) {
    return writeVoid(transaction -> writer.requeueSteers(transaction, steers));
  }

  /** Commits tool calls, and sends the text that precedes them to the chat. */
  public CompletableFuture<?> commitToolCalls(
      String text, List<ToolCall> calls, TokenUsage tokens) {
    var usage = new ModelUsage(model, tokens);
    String preamble = SilentReply.removeToken(buffer.truncate(text));
    String providerData = pendingProviderData.getAndSet("");
    Optional<DeliveryService.ReplyStream> replyStream =
        preamble.isBlank() ? Optional.empty() : buffer.detachStream();
    Optional<DeliveryService.RenderedReply> rendered =
        replyStream.map(stream -> stream.render(preamble, List.of()));
    return discardOnFailure(
        replyStream,
        writeVoid(transaction -> {
          writer.recordToolCalls(transaction, preamble, calls, providerData, usage);
          rendered.ifPresent(reply -> reply.send(transaction));
        }));
  }

  public CompletableFuture<?> commitToolResult(Entry.ToolResult result) {
    return writeVoid(transaction -> writer.recordToolResult(transaction, result));
  }

  public CompletableFuture<?> commitCompaction(String summary, long through) {
    return writeVoid(transaction -> writer.recordCompaction(transaction, summary, through));
  }

  /**
   * Records token usage. After the run has ended, it counts for the sender but not for the session.
   */
  public void recordUsage(TokenUsage tokens) {
    if (tokens.sumTokens() == 0) {
      return;
    }
    var usage = new ModelUsage(model, tokens);
    services
        .loop()
        .post(transaction -> {
          if (isCurrent()) {
            services.sessions().touch(transaction, writer.session());
            TokenQuota.recordUsage(transaction, writer.session(), writer.getBilledSender(), usage);
          } else {
            TokenQuota.recordSenderUsage(
                transaction, writer.session().key(), writer.getBilledSender(), usage);
          }
        });
  }

  public CompletableFuture<List<StoredMessage>> listUnanswered() {
    return write(_ -> writer.listUnanswered());
  }

  public CompletableFuture<?> saveState(String state) {
    return writeVoid(_ -> writer.session().updateRow(row -> row.withRuntimeState(state)));
  }

  public void attachProviderData(String data) {
    pendingProviderData.set(data);
  }

  public CompletableFuture<?> attachFile(FileData file) {
    return writeVoid(transaction -> files.add(writer.storeFile(transaction, file, files.size())));
  }

  public CompletableFuture<?> sendNotice(String text) {
    String truncated = buffer.truncate(text);
    return writeVoid(transaction -> writer.sendNotice(transaction, truncated));
  }

  /**
   * Completes with the decision once the run has its permits again. Calls must not overlap.
   *
   * @param tool the tool's name, or empty if {@code text} describes the action
   * @param text the tool's arguments, or that description
   */
  public CompletableFuture<Boolean> requestApproval(String tool, String text) {
    ApprovalService approvals = services.approvals();
    return write(transaction ->
            approvals.beginWait(
                transaction, this, new ApprovalTable.Request(findCallId(tool, text), tool, text)))
        .thenCompose(decided -> decided)
        .thenCompose(released -> released ? endWait().thenApply(_ -> true) : completedFuture(true))
        .thenCompose(_ -> write(transaction -> approvals.consumeDecision(transaction, this)));
  }

  /** Returns the id of the stored call that is being executed, if a later run could resume it. */
  private String findCallId(String tool, String arguments) {
    return writer.session().listOpenCalls().stream()
        .findFirst()
        .filter(call ->
            context.resumesToolCalls()
                && call.name().equals(tool)
                && call.arguments().equals(arguments))
        .map(ToolCall::id)
        .orElse("");
  }

  /** Renders the answer on the calling thread, then commits it. */
  public CompletableFuture<Boolean> commitAnswer(String text, TokenUsage usage) {
    return renderAndCommit(buffer.truncate(text), usage);
  }

  /**
   * Commits the beginning of a stream that exceeded the answer limit, which also aborts the
   * runtime.
   */
  private void commitTruncatedAnswer(String text) {
    // The result is not needed: a failed commit reloads the session, which aborts the run.
    var _ = renderAndCommit(text, TokenUsage.NONE);
  }

  private CompletableFuture<Boolean> renderAndCommit(String modelText, TokenUsage tokens) {
    var usage = new ModelUsage(model, tokens);
    String text = SilentReply.removeToken(modelText);
    List<StoredFile> attached = List.copyOf(files);
    files.clear();
    String providerData = pendingProviderData.getAndSet("");
    Optional<DeliveryService.ReplyStream> replyStream = buffer.detachStream();
    RunStateWriter.AnswerKind kind = writer.classifyAnswer(modelText, text, attached);
    String displayedText =
        kind == RunStateWriter.AnswerKind.EMPTY ? RunStateWriter.EMPTY_ANSWER : text;
    if (displayedText.isBlank() && attached.isEmpty()) {
      replyStream.ifPresent(DeliveryService.ReplyStream::discard);
    }
    DeliveryService.RenderedReply rendered =
        replyStream
            .filter(_ -> !displayedText.isBlank() || !attached.isEmpty())
            .map(stream -> stream.render(displayedText, attached))
            .orElse(null);
    CompletableFuture<Boolean> continues =
        write(
            rendered == null ? _ -> {} : rendered::prefetch,
            transaction -> {
              boolean limitExceeded = buffer.isLimitExceeded();
              if (limitExceeded) {
                notifications.abort();
                writer.session().closeOpenCalls(transaction);
              }
              writer.recordAnswer(transaction, kind, text, attached, providerData, usage, rendered);
              if (!limitExceeded && writer.reservePendingSteers()) {
                notifications.notifySteers();
                return true;
              }
              services.terminator().finish(runHandle);
              return false;
            });
    return discardOnFailure(replyStream, continues);
  }

  private static <T> CompletableFuture<T> discardOnFailure(
      Optional<DeliveryService.ReplyStream> replyStream, CompletableFuture<T> commit) {
    return commit.whenComplete((_, failure) -> {
      if (failure != null) {
        replyStream.ifPresent(DeliveryService.ReplyStream::discard);
      }
    });
  }

  public CompletableFuture<Boolean> beginWait(String otherSession) {
    return write(_ -> services.dispatcher().await(runHandle, otherSession));
  }

  public CompletableFuture<?> endWait() {
    return write(
            _ -> {
              CompletableFuture<Boolean> reacquired = new CompletableFuture<>();
              permitsReacquired = reacquired;
              services.dispatcher().rejoin(runHandle);
              return reacquired;
            })
        .thenCompose(reacquired -> reacquired);
  }

  /** Completes {@link #endWait}. If the run was aborted instead, its next write fails. */
  void onPermitsReacquired() {
    if (permitsReacquired != null) {
      permitsReacquired.complete(true);
    }
  }

  /**
   * Reports that the run's thread has ended, which releases its permits.
   *
   * @param failure the cause, if the run's messages are unanswered
   */
  public void reportEnd(@Nullable AgentException failure) {
    services
        .loop()
        .post(transaction -> {
          if (isCurrent()) {
            services.sessions().touch(transaction, writer.session());
            if (failure instanceof ProviderUnavailableException) {
              services.terminator().suspend(transaction, this, failure);
              return;
            }
            // An exception must fail the transaction before the next run starts and writes to the
            // session.
            transaction.runCatching(() -> writer.failUnanswered(transaction, failure));
          }
          services.terminator().finish(runHandle);
        });
  }

  /** Runs {@code hook} on the writer thread when the run is finished, suspended or aborted. */
  void addDeactivationHook(Runnable hook) {
    deactivationHooks.add(hook);
  }

  void runDeactivationHooks() {
    deactivationHooks.forEach(Runnable::run);
  }

  void launch(RunLauncher launcher) {
    launched = true;
    launcher.launch(this);
  }

  boolean isLaunched() {
    return launched;
  }

  Run<MessageGroup> handle() {
    return runHandle;
  }

  RunNotifications notifications() {
    return notifications;
  }

  ProviderCallTracker providerCalls() {
    return providerCalls;
  }

  RunStateWriter writer() {
    return writer;
  }

  StreamBuffer buffer() {
    return buffer;
  }

  private boolean isCurrent() {
    return runHandle.isActive() && !writer.session().isDiscarded() && writer.hasMessages();
  }

  private CompletableFuture<?> writeVoid(Consumer<Transaction> operation) {
    return write(transaction -> {
      operation.accept(transaction);
      return true;
    });
  }

  /**
   * Runs {@code operation} in a transaction if this is still the session's active run, which fences
   * late writes.
   */
  private <T> CompletableFuture<T> write(Function<Transaction, T> operation) {
    return write(_ -> {}, operation);
  }

  private <T> CompletableFuture<T> write(
      Consumer<Transaction> prefetch, Function<Transaction, T> operation) {
    return services
        .loop()
        .<Optional<T>>call(
            prefetch,
            transaction -> {
              if (!isCurrent()) {
                return Optional.empty();
              }
              services.sessions().touch(transaction, writer.session());
              return Optional.of(operation.apply(transaction));
            })
        .thenApply(
            result -> result.orElseThrow(() -> new CancellationException("the run has ended")));
  }
}
