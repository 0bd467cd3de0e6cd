package dev.laneway.external;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.RunType;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** An in-memory session that records each commit of its runs as a log entry. */
final class FakeExternalSession {
  private final AgentRuntime runtime;
  private final String sessionKey;
  final BlockingQueue<String> approvals = new LinkedBlockingQueue<>();
  final BlockingQueue<Boolean> decisions = new LinkedBlockingQueue<>();
  final Map<String, FileData> files = new LinkedHashMap<>();
  volatile String state;
  boolean owner = true;
  boolean resumed;
  boolean followsStoppedRequest;
  boolean breakerOpen;
  final List<String> providerReports = new CopyOnWriteArrayList<>();

  private record RecordingProviderCall(List<String> reports) implements ProviderCall {
    @Override
    public void reportSuccess() {
      reports.add("success");
    }

    @Override
    public void reportTransientFailure(String error, Duration retryAfter) {
      reports.add("transient");
    }

    @Override
    public void reportPermanentFailure(String error) {
      reports.add("permanent");
    }

    @Override
    public void close() {
      reports.add("closed");
    }
  }

  FakeExternalSession(AgentRuntime runtime, String sessionKey) {
    this.runtime = runtime;
    this.sessionKey = sessionKey;
  }

  /** Returns a copy of this session that uses {@code restartedRuntime}, as after a restart. */
  FakeExternalSession withRuntime(AgentRuntime restartedRuntime) {
    var session = new FakeExternalSession(restartedRuntime, sessionKey);
    session.state = state;
    return session;
  }

  Run submitPrompt(String text) {
    var run = new Run(createUserEntry(text));
    run.thread.start();
    return run;
  }

  private Entry.User createUserEntry(String text) {
    List<StoredFile> stored =
        files.values().stream()
            .map(file -> new StoredFile(file.name(), file.name(), file.mediaType(), 1))
            .toList();
    return new Entry.User(text, "Ada", "", text, stored);
  }

  final class Run implements AgentRun {
    final List<String> log = new CopyOnWriteArrayList<>();
    volatile String streamedText = "";
    final AtomicInteger progressCount = new AtomicInteger();
    volatile TokenUsage usage = TokenUsage.NONE;
    private final Entry.User prompt;
    private final List<Entry.User> pendingMessages = new ArrayList<>();
    private final Set<SteeringBatch> takenSteers = new HashSet<>();
    private final CompletableFuture<Exception> completion = new CompletableFuture<>();
    private final Thread thread = Thread.ofVirtual().unstarted(this::executeRun);
    private Runnable steerListener = () -> {};
    private boolean callPending;

    private Run(Entry.User prompt) {
      this.prompt = prompt;
    }

    private void executeRun() {
      try {
        runtime.run(this);
        completion.complete(null);
      } catch (AgentException | InterruptedException | RuntimeException e) {
        completion.complete(e);
      } catch (AssertionError e) {
        completion.completeExceptionally(e);
      }
    }

    /** Waits for the run to succeed, and returns its log. */
    List<String> awaitSuccess() throws Exception {
      if (completion.get() instanceof AgentException failure) {
        throw new AssertionError(failure.getDetail(), failure);
      }
      assertThat(completion.get()).isNull();
      return log;
    }

    AgentException awaitFailure() throws Exception {
      assertThat(completion.get())
          .as("result of the run with log %s", log)
          .isInstanceOf(AgentException.class);
      return (AgentException) completion.get();
    }

    void abort() {
      thread.interrupt();
    }

    void awaitAborted() throws Exception {
      assertThat(completion.get()).isInstanceOf(InterruptedException.class);
    }

    synchronized void submitSteer(String text) {
      submitSteerWithoutNotification(text);
      steerListener.run();
    }

    /** Adds a steering message without calling the listener, to simulate a delayed notification. */
    synchronized void submitSteerWithoutNotification(String text) {
      pendingMessages.add(createUserEntry(text));
    }

    @Override
    public synchronized Optional<SteeringBatch> takeSteers() {
      if (pendingMessages.isEmpty()) {
        return Optional.empty();
      }
      var steer = new SteeringBatch(UUID.randomUUID().toString(), List.copyOf(pendingMessages));
      pendingMessages.clear();
      takenSteers.add(steer);
      return Optional.of(steer);
    }

    @Override
    public synchronized void onSteer(Runnable listener) {
      steerListener = listener;
      if (!pendingMessages.isEmpty()) {
        listener.run();
      }
    }

    @Override
    public void consumeSteers(SteeringBatch steer) {
      resolveSteer("consume", steer);
    }

    @Override
    public void requeueSteers(SteeringBatch steer) {
      resolveSteer("requeue", steer);
    }

    private synchronized void resolveSteer(String action, SteeringBatch steer) {
      assertThat(takenSteers.remove(steer)).as("the steer was taken").isTrue();
      recordCommit(
          action + " " + steer.messages().stream().map(Entry.User::text).collect(joining(", ")));
    }

    @Override
    public synchronized boolean commitAnswer(String text, TokenUsage callUsage) {
      recordCommit("answer " + text);
      usage = usage.plus(callUsage);
      return !pendingMessages.isEmpty() || !takenSteers.isEmpty();
    }

    @Override
    public void commitToolCalls(String text, List<ToolCall> calls, TokenUsage callUsage) {
      recordCommit("call " + calls.getFirst().name());
      callPending = true;
    }

    @Override
    public void commitToolResult(Entry.ToolResult result) {
      assertThat(callPending).as("a result has its call").isTrue();
      callPending = false;
      recordCommit("result " + result.text().strip());
    }

    private void recordCommit(String logEntry) {
      assertThat(callPending).as("a call is open at: %s", logEntry).isFalse();
      log.add(logEntry);
    }

    @Override
    public void sendNotice(String text) {
      log.add("notice " + text);
    }

    @Override
    public boolean requestApproval(String request) throws InterruptedException {
      approvals.add(request);
      return decisions.take();
    }

    @Override
    public Optional<ProviderCall> tryBeginProviderCall(String provider) {
      return breakerOpen
          ? Optional.empty()
          : Optional.of(new RecordingProviderCall(providerReports));
    }

    @Override
    public boolean followsStoppedRequest() {
      return followsStoppedRequest;
    }

    @Override
    public synchronized void streamDelta(String text) {
      streamedText += text;
    }

    @Override
    public void reportProgress(RunActivity activity) {
      progressCount.incrementAndGet();
    }

    @Override
    public String getSessionKey() {
      return sessionKey;
    }

    @Override
    public RunType getType() {
      return RunType.REPLY;
    }

    @Override
    public Requester getRequester() {
      return new Requester("test:ada", owner);
    }

    @Override
    public boolean isResumed() {
      return resumed;
    }

    @Override
    public List<Entry.User> getPrompt() {
      return List.of(prompt);
    }

    @Override
    public Optional<FileData> readFile(StoredFile file) {
      return Optional.ofNullable(files.get(file.id()));
    }

    @Override
    public Optional<String> loadState() {
      return Optional.ofNullable(state);
    }

    @Override
    public void saveState(String newState) {
      state = newState;
    }

    @Override
    public Optional<String> getModel() {
      return Optional.empty();
    }

    @Override
    public List<HistoryItem> readHistory() {
      throw new AssertionError("An external agent keeps its own history");
    }

    @Override
    public List<Tool> getTools() {
      throw new AssertionError("An external agent provides its own tools");
    }

    @Override
    public synchronized void recordUsage(TokenUsage callUsage) {
      usage = usage.plus(callUsage);
    }

    @Override
    public void commitCompaction(String summary, long lastIndex) {
      throw new AssertionError("An external agent compacts its own history");
    }

    @Override
    public void attachFile(FileData file) {
      throw new AssertionError("An external agent cannot attach files");
    }

    @Override
    public Registration onAbort(Runnable listener) {
      throw new AssertionError("The driver relies on the interrupt");
    }
  }
}
