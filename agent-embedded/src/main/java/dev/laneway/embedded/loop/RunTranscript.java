package dev.laneway.embedded.loop;

import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A run's in-memory history: the stored entries, the entries that the run has added, and steering
 * messages that it has taken but not consumed. The history is reloaded only for compaction and
 * rejected content, which need the stored indexes.
 */
final class RunTranscript {
  private static final long UNKNOWN_INDEX = Long.MAX_VALUE;

  /** Tool images are not stored; a run retains those of this many of its newest results. */
  private static final int MAX_RESULTS_WITH_IMAGES = 2;

  private static final String EXCLUDED_PLACEHOLDER =
      "[Left out, because the model's server refused it]";

  private static final String STOP_MARKER =
      "[This request was stopped or superseded before it was finished. It is continued only if a"
          + " later message asks for that.]";

  /** The kinds of file that a message may include as they are. */
  private record BinaryInput(boolean images, boolean pdf) {
    static final BinaryInput NONE = new BinaryInput(false, false);

    static BinaryInput of(LanguageModel.Profile profile) {
      return new BinaryInput(profile.supportsImages(), profile.supportsPdf());
    }
  }

  private final AgentRun run;
  private final List<HistoryItem> items;
  private final List<SteeringBatch> pendingSteers = new ArrayList<>();
  private final Map<String, Optional<FileData>> loadedFiles = new HashMap<>();

  private final SequencedMap<Entry.ToolResult, List<FileData>> toolImages = new LinkedHashMap<>();
  private final AttachmentMemoryLimiter attachmentMemory;
  private final boolean usesPromptCache;
  private Set<String> includedFileIds = Set.of();
  private boolean fileLimitNoticeSent;

  RunTranscript(AgentRun run, AttachmentMemoryLimiter attachmentMemory, boolean usesPromptCache) {
    this.run = run;
    this.usesPromptCache = usesPromptCache;
    this.attachmentMemory = attachmentMemory;
    this.items = new ArrayList<>(run.readHistory());
  }

  /** Returns the history entries, excluding unconsumed steering messages. */
  List<HistoryItem> getItems() {
    return items;
  }

  void reloadHistory() {
    items.clear();
    items.addAll(run.readHistory());
  }

  void addEntry(Entry entry) {
    items.add(toUnindexedItem(entry));
  }

  void addToolResult(Entry.ToolResult result, List<FileData> images) {
    addEntry(result);
    if (!images.isEmpty()) {
      toolImages.putLast(result, images);
      if (toolImages.size() > MAX_RESULTS_WITH_IMAGES) {
        toolImages.pollFirstEntry();
      }
    }
  }

  /** Returns the index in {@link #getItems} of the run's first message, or -1 if it is absent. */
  int findPromptIndex() {
    return run.getPrompt().isEmpty()
        ? -1
        : items.stream().map(HistoryItem::entry).toList().lastIndexOf(run.getPrompt().getFirst());
  }

  /** Includes pending steering messages in the next request. Returns true if any are unconsumed. */
  boolean takeSteers() throws InterruptedException {
    run.takeSteers().ifPresent(pendingSteers::add);
    return !pendingSteers.isEmpty();
  }

  /** Commits the steering messages to the history, after the model has received them. */
  void consumeSteers() throws InterruptedException {
    while (!pendingSteers.isEmpty()) {
      SteeringBatch steer = pendingSteers.removeFirst();
      run.consumeSteers(steer);
      steer.messages().forEach(this::addEntry);
    }
  }

  /**
   * Reserves memory for the newest attachments, which {@link #buildMessages} includes until the
   * result is closed.
   */
  Registration reserveAttachmentMemory() throws InterruptedException {
    var window = new AttachmentWindow(attachmentMemory.getMaxBytesPerCall(), usesPromptCache);
    for (HistoryItem item : getItemsWithSteers()) {
      if (item.entry() instanceof Entry.User user
          && !user.files().isEmpty()
          && !window.addFiles(user.files())
          && !fileLimitNoticeSent
          && (item.position() == UNKNOWN_INDEX || run.getPrompt().contains(user))) {
        fileLimitNoticeSent = true;
        run.sendNotice(
            "The model is shown %d MB of files at a time, so it does not see all of these."
                .formatted(attachmentMemory.getMaxBytesPerCall() >> 20));
      }
    }
    includedFileIds = window.getFileIds();
    Registration reservation = attachmentMemory.acquireBytes(window.getTotalBytes(), run);
    return () -> {
      loadedFiles.clear();
      reservation.close();
    };
  }

  /** Returns one message per history entry, followed by one per steering message. */
  List<ModelMessage> buildMessages(LanguageModel.Profile profile, ExcludedContent exclusions) {
    return buildMessages(BinaryInput.of(profile), exclusions);
  }

  /** Like {@link #buildMessages}, for a model that reads only text. */
  List<ModelMessage> buildTextMessages(ExcludedContent exclusions) {
    return buildMessages(BinaryInput.NONE, exclusions);
  }

  private List<ModelMessage> buildMessages(BinaryInput supportedInput, ExcludedContent exclusions) {
    return getItemsWithSteers().stream()
        .map(item ->
            !exclusions.entryIndexes().isEmpty()
                    && exclusions.entryIndexes().contains(item.position())
                ? toPlaceholderMessage(item.entry())
                : toMessage(
                    item.entry(),
                    item.position() > exclusions.lastImageIndex()
                        ? supportedInput
                        : BinaryInput.NONE))
        .toList();
  }

  /**
   * Returns the exclusions to attempt after a rejection, smallest first: earlier images, all
   * images, then entries that earlier runs left unanswered. The current run's text is never
   * excluded.
   */
  List<ExcludedContent> listExclusionCandidates(ExcludedContent current) {
    reloadHistory();
    int promptIndex = findPromptIndex();
    Set<Long> excludedIndexes = new HashSet<>(current.entryIndexes());
    excludedIndexes.retainAll(
        items.stream().map(HistoryItem::position).collect(Collectors.toSet()));
    for (int i = promptIndex - 1; i >= 0 && !isEndOfTurn(items.get(i).entry()); i--) {
      excludedIndexes.add(items.get(i).position());
    }
    long lastEarlierIndex =
        Math.max(
            current.lastImageIndex(), promptIndex < 0 ? 0 : items.get(promptIndex).position() - 1);
    return List.of(
        new ExcludedContent(lastEarlierIndex, current.entryIndexes()),
        new ExcludedContent(UNKNOWN_INDEX, current.entryIndexes()),
        new ExcludedContent(lastEarlierIndex, excludedIndexes),
        new ExcludedContent(UNKNOWN_INDEX, excludedIndexes));
  }

  /**
   * Saves {@code exclusions}, capped at the newest history index so that future images are sent.
   */
  ExcludedContent saveExclusions(ExcludedContent exclusions) throws InterruptedException {
    reloadHistory();
    long newestIndex = items.stream().mapToLong(HistoryItem::position).max().orElse(0);
    toolImages.clear();
    var bounded =
        new ExcludedContent(
            Math.min(exclusions.lastImageIndex(), newestIndex), exclusions.entryIndexes());
    run.saveState(bounded.formatState());
    return bounded;
  }

  private static boolean isEndOfTurn(Entry entry) {
    return entry instanceof Entry.Compaction
        || entry instanceof Entry.Unfinished
        || (entry instanceof Entry.Assistant assistant && assistant.calls().isEmpty());
  }

  private List<HistoryItem> getItemsWithSteers() {
    if (pendingSteers.isEmpty()) {
      return items;
    }
    List<HistoryItem> allItems = new ArrayList<>(items);
    pendingSteers.forEach(
        steer -> steer.messages().forEach(message -> allItems.add(toUnindexedItem(message))));
    return allItems;
  }

  private static HistoryItem toUnindexedItem(Entry entry) {
    return new HistoryItem(UNKNOWN_INDEX, Instant.EPOCH, entry);
  }

  private ModelMessage toMessage(Entry entry, BinaryInput binaryInput) {
    return switch (entry) {
      case Entry.User user ->
          user.files().isEmpty()
              ? new ModelMessage.User(user.prompt())
              : toMessageWithFiles(user, binaryInput);
      case Entry.Assistant assistant ->
          new ModelMessage.Assistant(assistant.text(), assistant.calls(), assistant.providerData());
      case Entry.ToolResult result ->
          new ModelMessage.ToolResult(
              result.callId(),
              result.tool(),
              result.text(),
              result.error(),
              binaryInput.images() && !toolImages.isEmpty()
                  ? toolImages.getOrDefault(result, List.of())
                  : List.of());
      case Entry.Compaction(String summary) ->
          new ModelMessage.User(
              "[A summary of the conversation so far]\n" + summary + "\n[End of the summary]");
      case Entry.Unfinished _ -> new ModelMessage.Assistant(STOP_MARKER, List.of());
      case Entry.Reset _ -> new ModelMessage.Assistant("", List.of());
    };
  }

  private static ModelMessage toPlaceholderMessage(Entry entry) {
    return switch (entry) {
      case Entry.Assistant assistant ->
          new ModelMessage.Assistant(
              "",
              assistant.calls().stream()
                  .map(call -> new ToolCall(call.id(), call.name(), "{}"))
                  .toList());
      case Entry.ToolResult result ->
          new ModelMessage.ToolResult(
              result.callId(), result.tool(), EXCLUDED_PLACEHOLDER, result.error());
      default -> new ModelMessage.User(EXCLUDED_PLACEHOLDER);
    };
  }

  private ModelMessage toMessageWithFiles(Entry.User user, BinaryInput binaryInput) {
    var text = new StringBuilder(user.prompt());
    List<FileData> images = new ArrayList<>();
    for (StoredFile file : user.files()) {
      text.append("\n[Attached: ").append(file.name());
      if (file.isImage() && (!binaryInput.images() || !includedFileIds.contains(file.id()))) {
        text.append(", an image that you cannot see]");
        continue;
      }
      if (!includedFileIds.contains(file.id())) {
        text.append(", which is left out for lack of room]");
        continue;
      }
      StoredFile input = binaryInput.pdf() ? file : file.toTextFile();
      Optional<FileData> content =
          loadedFiles.computeIfAbsent(input.id(), _ -> run.readFile(input));
      if (content.isEmpty()) {
        text.append(", which is no longer stored]");
      } else if (input.isImage() || input.isPdf()) {
        text.append(']');
        images.add(content.get());
      } else {
        text.append("]\n")
            .append(new String(content.get().bytes(), StandardCharsets.UTF_8))
            .append("\n[End of ")
            .append(file.name())
            .append(']');
      }
    }
    return new ModelMessage.User(text.toString().strip(), images);
  }
}
