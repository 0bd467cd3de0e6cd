package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ReasoningEffort;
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
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An in-memory session that also implements its current run. */
final class FakeAgentSession implements AgentRun {
  final List<Entry> entries = new CopyOnWriteArrayList<>();
  final List<String> events = new CopyOnWriteArrayList<>();
  final List<String> notices = new CopyOnWriteArrayList<>();
  final Semaphore deltaPermits = new Semaphore(0);
  final List<FileData> attachedFiles = new ArrayList<>();
  final List<RunActivity> activities = new CopyOnWriteArrayList<>();
  final List<Tool> tools = new ArrayList<>();
  final List<String> providerReports = new CopyOnWriteArrayList<>();
  final Set<String> openBreakers = new HashSet<>();
  RunType task = RunType.REPLY;
  boolean owner = true;
  String model;
  ReasoningEffort effort;
  boolean resumed;
  String answer;
  TokenUsage usage = TokenUsage.NONE;
  int historyReadCount;

  private final Queue<Entry.User> pendingSteers = new ConcurrentLinkedQueue<>();
  final Map<String, FileData> files = new HashMap<>();
  private List<Entry.User> prompt = List.of();
  private String state;
  private String providerData = "";
  private long lastCompactedIndex;

  static Entry.User createUserEntry(String text) {
    return new Entry.User(UUID.randomUUID().toString(), "Ada", "", text, List.of());
  }

  static Entry.Assistant createAssistantEntry(String text, ToolCall... calls) {
    return new Entry.Assistant("", text, List.of(calls), List.of());
  }

  FakeAgentSession submitPrompt(String text, FileData... attachments) {
    List<StoredFile> stored = new ArrayList<>();
    for (FileData file : attachments) {
      files.put(file.name(), file);
      stored.add(new StoredFile(file.name(), file.name(), file.mediaType(), file.bytes().length));
    }
    prompt = List.of(new Entry.User(UUID.randomUUID().toString(), "Ada", "", text, stored));
    if (task == RunType.REPLY) {
      entries.addAll(prompt);
    }
    answer = null;
    return this;
  }

  void submitSteer(String text) {
    pendingSteers.add(createUserEntry(text));
  }

  @Override
  public String getSessionKey() {
    return "agent:main:test";
  }

  @Override
  public RunType getType() {
    return task;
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
  public Optional<String> getModel() {
    return Optional.ofNullable(model);
  }

  @Override
  public List<Entry.User> getPrompt() {
    return prompt;
  }

  @Override
  public List<HistoryItem> readHistory() {
    historyReadCount++;
    List<HistoryItem> allItems =
        IntStream.range(0, entries.size())
            .mapToObj(i -> new HistoryItem(i + 1, Instant.EPOCH, entries.get(i)))
            .toList();
    return Stream.concat(
            allItems.reversed().stream()
                .filter(item -> item.entry() instanceof Entry.Compaction)
                .limit(1),
            allItems.stream()
                .filter(item ->
                    item.position() > lastCompactedIndex
                        && !(item.entry() instanceof Entry.Compaction)))
        .toList();
  }

  @Override
  public Optional<FileData> readFile(StoredFile file) {
    return Optional.ofNullable(files.get(file.id()));
  }

  @Override
  public List<Tool> getTools() {
    return tools;
  }

  @Override
  public Optional<String> loadState() {
    return Optional.ofNullable(state);
  }

  @Override
  public void saveState(String state) {
    this.state = state;
  }

  @Override
  public Optional<SteeringBatch> takeSteers() {
    List<Entry.User> messages =
        Stream.generate(pendingSteers::poll).takeWhile(Objects::nonNull).toList();
    return messages.isEmpty()
        ? Optional.empty()
        : Optional.of(new SteeringBatch(messages.getFirst().messageId(), messages));
  }

  @Override
  public void onSteer(Runnable listener) {
    throw new AssertionError("Unexpected listener: the loop polls for steering messages");
  }

  @Override
  public void consumeSteers(SteeringBatch steer) {
    events.add("consume");
    entries.addAll(steer.messages());
  }

  @Override
  public void requeueSteers(SteeringBatch steer) {
    throw new AssertionError("Unexpected requeue: the loop consumes every steering message");
  }

  @Override
  public void streamDelta(String text) {
    events.add("delta " + text);
    deltaPermits.release();
  }

  @Override
  public void reportProgress(RunActivity activity) {
    activities.add(activity);
  }

  @Override
  public void commitToolCalls(String text, List<ToolCall> calls, TokenUsage callUsage) {
    events.add("calls");
    usage = usage.plus(callUsage);
    entries.add(new Entry.Assistant("", text, calls, List.of(), providerData));
  }

  @Override
  public void commitToolResult(Entry.ToolResult result) {
    entries.add(result);
  }

  @Override
  public void commitCompaction(String summary, long lastIndex) {
    assertThat(entries.stream().skip(lastIndex).limit(1))
        .as("first entry after the compacted range")
        .noneMatch(Entry.ToolResult.class::isInstance);
    lastCompactedIndex = lastIndex;
    entries.add(new Entry.Compaction(summary));
  }

  @Override
  public void attachProviderData(String data) {
    providerData = data;
  }

  @Override
  public Optional<ReasoningEffort> getReasoningEffort() {
    return Optional.ofNullable(effort);
  }

  @Override
  public void attachFile(FileData file) {
    attachedFiles.add(file);
  }

  @Override
  public void sendNotice(String text) {
    notices.add(text);
  }

  @Override
  public boolean requestApproval(String request) {
    return false;
  }

  @Override
  public boolean commitAnswer(String text, TokenUsage callUsage) {
    answer = text;
    usage = usage.plus(callUsage);
    if (task == RunType.REPLY) {
      entries.add(new Entry.Assistant("", text, List.of(), List.of(), providerData));
    }
    return !pendingSteers.isEmpty();
  }

  @Override
  public Registration onAbort(Runnable listener) {
    throw new AssertionError("The loop relies on the interrupt");
  }

  @Override
  public void recordUsage(TokenUsage callUsage) {
    usage = usage.plus(callUsage);
  }

  @Override
  public Optional<ProviderCall> tryBeginProviderCall(String provider) {
    return openBreakers.contains(provider)
        ? Optional.empty()
        : Optional.of(new RecordingProviderCall(provider, providerReports));
  }

  private record RecordingProviderCall(String provider, List<String> reports)
      implements ProviderCall {
    @Override
    public void reportSuccess() {
      reports.add(provider + " success");
    }

    @Override
    public void reportTransientFailure(String error, Duration retryAfter) {
      reports.add(provider + " transient " + retryAfter);
    }

    @Override
    public void reportPermanentFailure(String error) {
      reports.add(provider + " permanent");
    }

    @Override
    public void close() {}
  }
}
