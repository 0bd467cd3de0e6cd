package dev.laneway.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.ModelUsage;
import dev.laneway.pipeline.session.PromptFormatter;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.TokenQuota;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.queue.Batch;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Message;
import dev.laneway.queue.Run;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a run's output to its session, and tracks the run's steering batches. */
final class RunStateWriter {
  static final String EMPTY_ANSWER = "The agent finished without saying anything.";

  private static final Logger log = LoggerFactory.getLogger(RunStateWriter.class);

  /** Determines what the chat receives for an answer. */
  enum AnswerKind {
    /** It has text or files, or follows text that was sent before a tool call. */
    CONTENT,
    /** The model declined to reply, so nothing is sent. */
    SILENT,
    /** The model wrote nothing, so a notice is sent. */
    EMPTY
  }

  private final Session session;
  private final ZoneId userTimeZone;
  private final Dispatcher<MessageGroup> dispatcher;
  private final MessageLifecycle lifecycle;
  private final Consumer<Batch<MessageGroup>> onSteersTaken;
  private final Run<MessageGroup> runHandle;
  private final StreamBuffer buffer;
  private final Predicate<Batch<MessageGroup>> preservesOwnerRole;

  /** The groups that the model has received and not answered. */
  private final List<MessageGroup> unansweredGroups = new ArrayList<>(1);

  private final Map<String, Batch<MessageGroup>> takenSteers = new LinkedHashMap<>(0);

  /**
   * Steers that were taken in the transaction of an answer, which guarantees that the run can
   * continue.
   */
  private @Nullable SteeringBatch reservedSteer;

  /** The group under which the next answer is sent. */
  private MessageGroup replyTarget;

  /** The latest text that preceded tool calls since the last answer. The run's threads read it. */
  private volatile String preamble = "";

  RunStateWriter(
      Dispatcher<MessageGroup> dispatcher,
      MessageLifecycle lifecycle,
      Run<MessageGroup> runHandle,
      MessageGroup replyTarget,
      StreamBuffer buffer,
      Predicate<Batch<MessageGroup>> preservesOwnerRole,
      Consumer<Batch<MessageGroup>> onSteersTaken,
      ZoneId userTimeZone) {
    this.onSteersTaken = onSteersTaken;
    this.userTimeZone = userTimeZone;
    this.session = replyTarget.session();
    this.dispatcher = dispatcher;
    this.lifecycle = lifecycle;
    this.runHandle = runHandle;
    this.replyTarget = replyTarget;
    this.buffer = buffer;
    this.preservesOwnerRole = preservesOwnerRole;
  }

  /** Adds messages to the run, and to the history unless an earlier attempt has appended them. */
  void addToRun(
      Transaction transaction,
      Batch<MessageGroup> batch,
      List<Entry.User> entries,
      boolean asSteer) {
    Batch<MessageGroup> notInHistory =
        new Batch<>(filterNotInHistory(batch.folded()), filterNotInHistory(batch.messages()));
    (notInHistory.equals(batch) ? entries : PromptFormatter.toEntries(notInHistory, userTimeZone))
        .forEach(entry -> session.appendHistory(transaction, entry));
    for (Message<MessageGroup> message : batch.all()) {
      unansweredGroups.add(message.payload());
      lifecycle.updateState(
          transaction,
          message.payload(),
          progress -> progress.enterRun(transaction.now(), asSteer));
    }
  }

  private static List<Message<MessageGroup>> filterNotInHistory(
      List<Message<MessageGroup>> messages) {
    return messages.stream()
        .filter(message -> !message.payload().state().inHistory())
        .filter(message -> message.payload().kind() != ExecutionOptions.Kind.COMPACT)
        .toList();
  }

  /**
   * Returns true if the run has a message to answer. Otherwise its session can be unloaded, so the
   * run must not write.
   */
  boolean hasMessages() {
    return !unansweredGroups.isEmpty() || !takenSteers.isEmpty();
  }

  Session session() {
    return session;
  }

  boolean hasReservedSteer() {
    return reservedSteer != null;
  }

  /** Returns the messages that the runtime has taken as steers and not yet consumed. */
  List<StoredMessage> listTakenSteers() {
    return takenSteers.values().stream()
        .flatMap(batch -> batch.messages().stream())
        .flatMap(message -> message.payload().fragments().stream())
        .toList();
  }

  Optional<SteeringBatch> takeSteers() {
    SteeringBatch reserved = reservedSteer;
    reservedSteer = null;
    return reserved == null ? takePendingSteers() : Optional.of(reserved);
  }

  private Optional<SteeringBatch> takePendingSteers() {
    Batch<MessageGroup> batch = dispatcher.takeSteers(runHandle);
    if (batch.isEmpty()) {
      return Optional.empty();
    }
    if (!preservesOwnerRole.test(batch)) {
      dispatcher.giveBack(runHandle, batch);
      return Optional.empty();
    }
    String id =
        "steer-"
            + batch.all().getFirst().id()
            + "-"
            + session.row().epoch()
            + "-"
            + session.row().lastPosition();
    takenSteers.put(id, batch);
    onSteersTaken.accept(batch);
    return Optional.of(new SteeringBatch(id, PromptFormatter.toEntries(batch, userTimeZone)));
  }

  void consumeSteers(Transaction transaction, SteeringBatch steers) {
    Batch<MessageGroup> batch = takenSteers.remove(steers.id());
    if (batch == null) {
      return;
    }
    dispatcher.consume(runHandle, batch);
    if (unansweredGroups.isEmpty()) {
      setReplyTarget(batch.all().getFirst().payload());
    } else {
      buffer.keepPreview();
    }
    addToRun(transaction, batch, steers.messages(), true);
    batch
        .messages()
        .forEach(message ->
            lifecycle.sendReaction(transaction, message.payload(), Outlet.Reaction.STEERED));
  }

  void requeueSteers(Transaction transaction, SteeringBatch steers) {
    Batch<MessageGroup> batch = takenSteers.remove(steers.id());
    if (batch == null) {
      return;
    }
    dispatcher.giveBack(runHandle, batch);
    if (reservedSteer != null) {
      // The reserved batch arrived later, so it must be requeued too to preserve the order.
      dispatcher.giveBack(runHandle, requireNonNull(takenSteers.remove(reservedSteer.id())));
      reservedSteer = null;
    }
    session.publishUpdate(transaction);
    if (!hasMessages()) {
      savePartialOutput(transaction);
    } else if (unansweredGroups.isEmpty()) {
      setReplyTarget(takenSteers.values().iterator().next().all().getFirst().payload());
    }
  }

  void recordToolCalls(
      Transaction transaction,
      String text,
      List<ToolCall> calls,
      String providerData,
      ModelUsage usage) {
    runHandle.progress(false);
    buffer.clearText();
    if (!text.isBlank()) {
      preamble = text;
    }
    session.appendHistory(
        transaction,
        new Entry.Assistant(replyTarget.source().id(), text, calls, List.of(), providerData));
    TokenQuota.recordUsage(transaction, session, replyTarget.source(), usage);
  }

  /**
   * A tool result is progress. A tool call is not, because executing it may be what crashes the
   * gateway.
   */
  void recordToolResult(Transaction transaction, Entry.ToolResult result) {
    session.appendHistory(transaction, result);
    recordProgress(transaction);
  }

  void recordProgress(Transaction transaction) {
    for (MessageGroup group : unansweredGroups) {
      if (group.state().attemptCount() > 0) {
        lifecycle.updateState(transaction, group, ProcessingState::withProgress);
      }
    }
  }

  /** Returns the groups that the run works for, beginning with the one that it answers. */
  List<MessageGroup> listRequesterGroups() {
    return Stream.concat(Stream.of(replyTarget), unansweredGroups.stream()).distinct().toList();
  }

  List<MessageGroup> listUnansweredGroups() {
    return List.copyOf(unansweredGroups);
  }

  void recordCompaction(Transaction transaction, String summary, long through) {
    long nextPosition = Math.min(through, session.row().lastPosition()) + 1;
    session.appendHistory(transaction, new Entry.Compaction(summary));
    session.updateRow(row -> row.withContextFrom(Math.max(row.contextFrom(), nextPosition)));
  }

  MessageSource getBilledSender() {
    return replyTarget.source();
  }

  List<StoredMessage> listUnanswered() {
    return unansweredGroups.stream().map(MessageGroup::first).toList();
  }

  StoredFile storeFile(Transaction transaction, FileData file, int index) {
    SessionRow row = session.row();
    String id = "out-%d-%d-%d".formatted(row.epoch(), row.lastPosition(), index);
    transaction.tables().files().put(session.key(), id, file, transaction.now());
    return new StoredFile(id, file.name(), file.mediaType(), file.bytes().length);
  }

  void sendNotice(Transaction transaction, String text) {
    lifecycle.sendNotice(transaction, replyTarget, text);
  }

  /**
   * Classifies an answer. Thread-safe.
   *
   * @param text {@code modelText} without the silence token
   */
  AnswerKind classifyAnswer(String modelText, String text, List<StoredFile> files) {
    if (!text.isBlank() || !files.isEmpty()) {
      return AnswerKind.CONTENT;
    }
    if (!modelText.isBlank()) {
      return AnswerKind.SILENT;
    }
    return preamble.isEmpty() ? AnswerKind.EMPTY : AnswerKind.CONTENT;
  }

  void recordAnswer(
      Transaction transaction,
      AnswerKind kind,
      String text,
      List<StoredFile> files,
      String providerData,
      ModelUsage usage,
      DeliveryService.@Nullable RenderedReply rendered) {
    Batch<MessageGroup> answered = dispatcher.answer(runHandle);
    unansweredGroups.clear();
    buffer.setTarget(null);
    TokenQuota.recordUsage(transaction, session, replyTarget.source(), usage);
    if (replyTarget.kind() == ExecutionOptions.Kind.COMPACT) {
      lifecycle.end(
          transaction, replyTarget, OutcomeRecord.of(Outcome.HANDLED, "/compact").withNotice(text));
      return;
    }
    Entry.Assistant entry =
        new Entry.Assistant(replyTarget.source().id(), text, List.of(), files, providerData);
    session.appendHistory(transaction, entry);
    if (rendered != null) {
      rendered.send(transaction);
    }
    long answerMessageNumber = replyTarget.first().number();
    // These runs have sent nothing to their recipient yet, so their last text is their result.
    Entry.Assistant result =
        kind == AnswerKind.CONTENT
                && text.isBlank()
                && (replyTarget.kind() == ExecutionOptions.Kind.BACKGROUND
                    || replyTarget.source().account().isGateway()
                    || replyTarget.source().deliverTo() != null)
            ? new Entry.Assistant(entry.messageId(), preamble, List.of(), files)
            : entry;
    preamble = "";
    for (Message<MessageGroup> message : answered.all()) {
      MessageGroup group = message.payload();
      OutcomeRecord outcome = toOutcome(group, kind);
      lifecycle.end(
          transaction,
          group,
          kind == AnswerKind.EMPTY && group.equals(replyTarget)
              ? outcome.withNotice(EMPTY_ANSWER)
              : outcome,
          result,
          answerMessageNumber);
    }
  }

  private OutcomeRecord toOutcome(MessageGroup group, AnswerKind kind) {
    if (group.state().phase() == Phase.FOLDED) {
      return OutcomeRecord.of(
              Outcome.SUMMARIZED, "the queue was full, so the model saw its beginning in a summary")
          .withDetail(MessageLifecycle.RAISE_CAP_HINT);
    }
    if (kind == AnswerKind.SILENT) {
      return OutcomeRecord.of(Outcome.ANSWERED, "the agent chose not to reply")
          .withDetail("The model answered NO_REPLY, so no reply was sent.");
    }
    if (group.state().steered()) {
      return OutcomeRecord.of(Outcome.ANSWERED, "it was steered into a run");
    }
    return OutcomeRecord.of(
        Outcome.ANSWERED,
        group.equals(replyTarget) ? "it started a run" : "it shared a turn with earlier messages");
  }

  /**
   * Takes the pending steers after an answer. Returns true if the run has steers to continue with.
   */
  boolean reservePendingSteers() {
    if (reservedSteer == null) {
      reservedSteer = takePendingSteers().orElse(null);
    }
    takenSteers.values().stream()
        .findFirst()
        .ifPresent(batch -> {
          replyTarget = batch.all().getFirst().payload();
          buffer.setTarget(replyTarget);
        });
    return !takenSteers.isEmpty();
  }

  private void setReplyTarget(MessageGroup group) {
    if (!group.equals(replyTarget)) {
      replyTarget = group;
      buffer.setTarget(group);
    }
  }

  /**
   * Ends streaming, stores the streamed text as an unfinished entry, and closes open tool calls.
   */
  void savePartialOutput(Transaction transaction) {
    Optional<SessionView.Draft> draft = buffer.getSnapshot();
    buffer.setTarget(null);
    session.closeOpenCalls(transaction);
    draft.ifPresent(streamed ->
        session.appendHistory(
            transaction, new Entry.Unfinished(streamed.messageId(), streamed.text())));
  }

  /** Fails the run's unanswered messages. Steers that were taken but not consumed stay queued. */
  void failUnanswered(Transaction transaction, @Nullable AgentException failure) {
    savePartialOutput(transaction);
    String reason =
        failure == null
            ? "the agent ended without an answer"
            : String.valueOf(failure.getMessage());
    String detail = failure == null ? "" : failure.getDetail();
    lifecycle.end(
        transaction, dispatcher.answer(runHandle), OutcomeRecord.ofFailure(reason, detail));
    if (failure != null) {
      log.warn("The run in {} failed: {} ({})", session.key(), reason, detail);
    }
  }

  /** Requeues the run's messages for the next process, without counting this attempt. */
  void requeueWithoutAttempt(Transaction transaction) {
    unansweredGroups.forEach(
        group -> lifecycle.updateState(transaction, group, ProcessingState::requeueWithoutAttempt));
  }
}
