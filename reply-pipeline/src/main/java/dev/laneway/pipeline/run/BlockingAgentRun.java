package dev.laneway.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.PipelineRun;
import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.pipeline.api.RunToolSource;
import dev.laneway.pipeline.api.settings.ToolPolicy;
import dev.laneway.pipeline.session.FallbackReader;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.ChatInstructions;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.RunOrigin;
import dev.laneway.plugin.agent.RunType;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adapts an {@link AsyncAgentRun} for an agent runtime that blocks on its own virtual thread. */
public final class BlockingAgentRun implements PipelineRun {
  private static final Logger log = LoggerFactory.getLogger(BlockingAgentRun.class);
  private static final int MAX_ENTRIES_BETWEEN_TURNS = 50;

  private final AsyncAgentRun run;
  private final RunContext context;
  private final FallbackReader reader;
  private final Supplier<Set<RunToolSource>> sharedToolSources;
  private final RunMonitor monitor;
  private final RunInterceptor interceptor;
  private final RunListenerExecutor listenerExecutor = new RunListenerExecutor();
  private final AtomicLong contextFrom;
  private final ReentrantLock approvalLock = new ReentrantLock();
  private volatile @Nullable List<Entry> entriesBetweenTurns;
  private volatile String state;
  private volatile boolean answered;

  private BlockingAgentRun(
      AsyncAgentRun run,
      FallbackReader reader,
      Supplier<Set<RunToolSource>> sharedToolSources,
      RunMonitor monitor) {
    this.run = run;
    this.interceptor = new RunInterceptor(run);
    this.monitor = monitor;
    this.context = run.context();
    this.reader = reader;
    this.sharedToolSources = sharedToolSources;
    this.contextFrom = new AtomicLong(context.session().contextFrom());
    this.state = context.session().runtimeState();
  }

  /** Returns a launcher that executes each run's runtime on a new virtual thread. */
  public static RunLauncher createLauncher(
      FallbackReader reader,
      Supplier<Set<RunToolSource>> sharedToolSources,
      Supplier<Set<RunObserver.Factory>> observerFactories) {
    return run -> {
      var monitor =
          new RunMonitor(
              observerFactories.get().stream()
                  .map(factory -> factory.createObserver(run.context().message()))
                  .toList());
      var blockingRun = new BlockingAgentRun(run, reader, sharedToolSources, monitor);
      Thread thread = Thread.ofVirtual().name("run").unstarted(blockingRun::executeRuntime);
      thread.start();
      run.setLivenessCheck(thread::isAlive);
      run.onAbort(() -> blockingRun.listenerExecutor.interruptAfterListeners(thread));
    };
  }

  private void executeRuntime() {
    AgentException failure = null;
    try {
      context.agent().runtime().run(this);
    } catch (AgentException e) {
      failure = e;
    } catch (InterruptedException e) {
      failure = new AgentException("the run was interrupted", e.toString(), e);
    } catch (RuntimeException | Error e) {
      if (!run.isAborted()) {
        log.error("The agent runtime of session {} threw an exception", getSessionKey(), e);
      }
      failure = new AgentException("the agent had an internal error", e.toString(), e);
    }
    interceptor.closePreview();
    failure = interceptor.interceptFailure(failure);
    monitor.endRun(classifyResult(failure));
    if (!answered) {
      run.reportEnd(failure);
    }
  }

  private RunObserver.Result classifyResult(@Nullable AgentException failure) {
    if (answered) {
      return RunObserver.Result.OK;
    }
    if (run.isAborted() || failure == null) {
      return RunObserver.Result.ABORTED;
    }
    return failure instanceof ProviderUnavailableException
        ? RunObserver.Result.PROVIDER_ERROR
        : RunObserver.Result.ERROR;
  }

  @Override
  public Optional<String> getTraceParent() {
    return monitor.getTraceParent();
  }

  @Override
  public StoredMessage message() {
    return context.message();
  }

  @Override
  public String getSessionKey() {
    return context.session().key();
  }

  @Override
  public RunType getType() {
    return context.getRunType();
  }

  @Override
  public Requester getRequester() {
    return context.requester();
  }

  @Override
  public Optional<RunOrigin> getOrigin() {
    MessageSource source = context.message().source();
    return Optional.of(
        new RunOrigin(
            context.message().number(),
            source.account().channel(),
            source.account().name(),
            source.address().chat(),
            source.address().thread(),
            source.isGroup(),
            source.senderId(),
            source.senderName()));
  }

  @Override
  public ChatInstructions chatInstructions() {
    return context.chat().instructions();
  }

  @Override
  public boolean isResumed() {
    return context.resumed();
  }

  @Override
  public Optional<String> getModel() {
    return Optional.of(context.session().model())
        .filter(selectedModel ->
            !selectedModel.isEmpty()
                && context.agent().runtime().getModels().contains(selectedModel));
  }

  @Override
  public Optional<ReasoningEffort> getReasoningEffort() {
    return Optional.ofNullable(context.session().reasoningEffort());
  }

  @Override
  public void attachProviderData(String data) {
    run.attachProviderData(data);
  }

  @Override
  public List<Entry.User> getPrompt() {
    return context.prompt();
  }

  @Override
  public List<HistoryItem> readHistory() {
    List<HistoryItem> stored =
        reader.readTables(tables -> tables.history().listFrom(getSessionKey(), contextFrom.get()));
    List<HistoryItem> visibleItems = new ArrayList<>(stored.size());
    HistoryItem compaction = null;
    for (HistoryItem item : stored) {
      switch (item.entry()) {
        case Entry.Compaction _ -> compaction = item;
        case Entry.User _, Entry.Assistant _, Entry.ToolResult _ -> visibleItems.add(item);
        case Entry.Unfinished unfinished when unfinished.isStopMarker() -> visibleItems.add(item);
        case Entry.Unfinished _, Entry.Reset _ -> {}
      }
    }
    if (compaction != null) {
      visibleItems.addFirst(compaction);
    }
    return visibleItems;
  }

  @Override
  public boolean followsStoppedRequest() {
    return !context.resumed()
        && listEntriesBetweenTurns().stream()
            .anyMatch(entry -> entry instanceof Entry.Unfinished output && output.isStopMarker());
  }

  @Override
  public List<String> listPrecedingPosts() {
    return listEntriesBetweenTurns().reversed().stream()
        .flatMap(entry ->
            entry instanceof Entry.Assistant post ? Stream.of(post.text()) : Stream.empty())
        .filter(text -> !text.isBlank())
        .toList();
  }

  /** Returns the posts and unfinished output that directly precede the prompt, newest first. */
  private List<Entry> listEntriesBetweenTurns() {
    List<Entry> entries = entriesBetweenTurns;
    if (entries == null) {
      // Most turns have none, which one row shows.
      entries =
          readEntriesBetweenTurns(1).isEmpty()
              ? List.of()
              : readEntriesBetweenTurns(MAX_ENTRIES_BETWEEN_TURNS);
      entriesBetweenTurns = entries;
    }
    return entries;
  }

  private List<Entry> readEntriesBetweenTurns(int limit) {
    long promptPosition = context.session().lastPosition() - context.prompt().size() + 1;
    return reader
        .readTables(tables -> tables.history().listBefore(getSessionKey(), promptPosition, limit))
        .stream()
        .sorted(Comparator.comparingLong(HistoryItem::position).reversed())
        .map(HistoryItem::entry)
        .takeWhile(entry ->
            entry instanceof Entry.Unfinished
                || (entry instanceof Entry.Assistant post && post.messageId().isEmpty()))
        .toList();
  }

  @Override
  public Optional<FileData> readFile(StoredFile file) {
    return reader.readTables(tables -> tables.files().get(getSessionKey(), file.id()));
  }

  @Override
  public List<Tool> getTools() {
    // A provider rejects a request with two tools of the same name, so the first is used.
    Set<String> toolNames = new HashSet<>();
    return Stream.concat(
            sharedToolSources.get().stream().flatMap(source -> source.getTools(this).stream()),
            context.agent().tools().stream().flatMap(source -> source.getTools(this).stream()))
        .filter(tool -> context.agent().toolPolicy().test(tool.getSpec().name()))
        .filter(tool ->
            context.chat().tools().allowsTool(tool.getSpec().name(), ToolPolicy.UNRESTRICTED))
        .filter(tool -> getRequester().owner() || !tool.getSpec().ownersOnly())
        .filter(tool -> toolNames.add(tool.getSpec().name()))
        .map(this::applyApprovalPolicy)
        .map(interceptor::wrapTool)
        .toList();
  }

  @Override
  public Optional<String> loadState() {
    return Optional.of(state).filter(saved -> !saved.isEmpty());
  }

  @Override
  public void saveState(String state) throws InterruptedException {
    awaitWrite(run.saveState(requireNonNull(state, "state must not be null")));
    this.state = state;
  }

  @Override
  public Optional<SteeringBatch> takeSteers() throws InterruptedException {
    return awaitWrite(run.takeSteers());
  }

  @Override
  public void onSteer(Runnable listener) {
    run.onSteer(listenerExecutor.wrapSteerListener(listener));
  }

  @Override
  public void consumeSteers(SteeringBatch steers) throws InterruptedException {
    awaitWrite(run.consumeSteers(steers));
  }

  @Override
  public void requeueSteers(SteeringBatch steers) throws InterruptedException {
    awaitWrite(run.requeueSteers(steers));
  }

  @Override
  public Optional<ProviderCall> tryBeginProviderCall(String provider) {
    return run.tryBeginProviderCall(provider).map(call -> monitor.observeModelCall(provider, call));
  }

  @Override
  public void streamDelta(String text) {
    interceptor.streamDelta(text);
  }

  @Override
  public void reportProgress(RunActivity activity) {
    if (activity instanceof RunActivity.ToolUse(String name)) {
      monitor.startToolCall(name);
    }
    run.reportProgress(activity);
  }

  @Override
  public void commitToolCalls(String text, List<ToolCall> calls, TokenUsage usage)
      throws InterruptedException {
    monitor.recordUsage(run.getLatestModel(), usage);
    monitor.expectToolCalls(calls);
    Entry.Assistant output = interceptor.interceptOutput(text, calls);
    awaitWrite(run.commitToolCalls(output.text(), output.calls(), usage));
  }

  @Override
  public Optional<Entry.Assistant> findRewrittenOutput() {
    return interceptor.findRewrittenOutput();
  }

  @Override
  public void commitToolResult(Entry.ToolResult original) throws InterruptedException {
    Entry.ToolResult result = interceptor.interceptToolResult(original);
    monitor.endToolCall(result);
    awaitWrite(run.commitToolResult(result));
  }

  @Override
  public void commitCompaction(String summary, long through) throws InterruptedException {
    awaitWrite(run.commitCompaction(summary, through));
    contextFrom.accumulateAndGet(through + 1, Math::max);
  }

  @Override
  public void recordUsage(TokenUsage usage) {
    monitor.recordUsage(run.getLatestModel(), usage);
    run.recordUsage(usage);
  }

  @Override
  public List<StoredMessage> listUnanswered() throws InterruptedException {
    return awaitWrite(run.listUnanswered());
  }

  @Override
  public void attachFile(FileData file) throws InterruptedException {
    awaitWrite(run.attachFile(interceptor.interceptFile(file)));
  }

  @Override
  public void sendNotice(String text) throws InterruptedException {
    awaitWrite(run.sendNotice(interceptor.interceptNotice(text)));
  }

  @Override
  public boolean requestApproval(String request) throws InterruptedException {
    return awaitApproval("", interceptor.interceptNotice(request));
  }

  /** Serializes requests, because a session has one unconsumed approval at a time. */
  private boolean awaitApproval(String tool, String text) throws InterruptedException {
    approvalLock.lockInterruptibly();
    try {
      return awaitWrite(run.requestApproval(tool, text));
    } finally {
      approvalLock.unlock();
    }
  }

  private Tool applyApprovalPolicy(Tool tool) {
    boolean needsApproval =
        switch (tool.getApprovalPolicy()) {
          case NEVER -> false;
          case UNLESS_OWNER_IN_PRIVATE -> !getRequester().owner() || message().source().isGroup();
          case ALWAYS -> true;
        };
    // A resumed call has a stored request, which applies even if the policy has changed since.
    boolean hasStoredRequest =
        context.resumedToolCalls().stream()
            .limit(1)
            .anyMatch(call -> call.name().equals(tool.getSpec().name()));
    return needsApproval || hasStoredRequest
        ? new ApprovalGatedTool(tool, this::awaitApproval)
        : tool;
  }

  @Override
  public List<ToolCall> getResumedToolCalls() {
    return context.resumedToolCalls();
  }

  @Override
  public boolean commitAnswer(String text, TokenUsage usage) throws InterruptedException {
    monitor.recordUsage(run.getLatestModel(), usage);
    boolean continues =
        awaitWrite(run.commitAnswer(interceptor.interceptOutput(text, List.of()).text(), usage));
    answered = !continues;
    return continues;
  }

  @Override
  public boolean willResume() {
    return run.isSessionDiscarded();
  }

  @Override
  public Registration onAbort(Runnable listener) {
    return run.onAbort(listenerExecutor.wrapAbortListener(listener));
  }

  @Override
  public boolean beginWait(String otherSession) throws InterruptedException {
    return awaitWrite(run.beginWait(otherSession));
  }

  @Override
  public void endWait() throws InterruptedException {
    awaitWrite(run.endWait());
  }

  private static <T> T awaitWrite(CompletableFuture<T> write) throws InterruptedException {
    try {
      return write.get();
    } catch (ExecutionException | CancellationException e) {
      // A failed commit discards the session, which also ends the run.
      throw (InterruptedException) new InterruptedException("the run has ended").initCause(e);
    }
  }
}
