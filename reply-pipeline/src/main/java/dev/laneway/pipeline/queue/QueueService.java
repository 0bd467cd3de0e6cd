package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.Phase;
import dev.laneway.queue.Authority;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Message;
import dev.laneway.queue.RunSpec;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Submits complete message groups to their session's queue. */
public final class QueueService {
  /**
   * An unconfigured lane, which has one permit. It makes the suspects of a crash loop run one at a
   * time.
   */
  private static final String RECOVERY_LANE = "recovery";

  private static final int MIN_CRASHES_FOR_RECOVERY_LANE = 2;

  private final Dispatcher<MessageGroup> dispatcher;
  private final MessageLifecycle lifecycle;
  private final Supplier<PipelineSettings> settings;

  public QueueService(
      Dispatcher<MessageGroup> dispatcher,
      MessageLifecycle lifecycle,
      Supplier<PipelineSettings> settings) {
    this.dispatcher = dispatcher;
    this.lifecycle = lifecycle;
    this.settings = settings;
  }

  public void enqueue(Transaction transaction, MessageGroup group) {
    dispatcher.submit(group.session().key(), toQueueMessage(group));
    if (group.state().phase() == Phase.QUEUED) {
      lifecycle.sendReaction(transaction, group, Outlet.Reaction.QUEUED);
    }
  }

  /** Stores {@code message} as a group of its own and enqueues it, bypassing the aggregator. */
  public StoredMessage storeAndEnqueue(
      Transaction transaction, Session session, AdmittedMessage message, ExecutionOptions options) {
    MessageGroup group =
        lifecycle.createGroup(transaction, session, message, options, Phase.QUEUED);
    enqueue(transaction, group);
    return group.first();
  }

  /**
   * Rebuilds the queue of a reloaded session. Messages that had entered a run go first, and are
   * suspended if they have no attempt left.
   */
  void restoreQueue(Session session, List<MessageGroup> groups) {
    Predicate<Message<MessageGroup>> wasStarted =
        message -> message.payload().state().startedAt() != null;
    dispatcher.restore(
        session.key(),
        groups.stream()
            .map(this::toQueueMessage)
            .sorted(Comparator.comparing(message -> !wasStarted.test(message)))
            .toList(),
        message -> message.payload().state().phase() == Phase.FOLDED,
        wasStarted,
        message -> CrashLimiter.isExhausted(message.payload().state()));
  }

  private Message<MessageGroup> toQueueMessage(MessageGroup group) {
    ExecutionOptions options =
        group.fragments().stream()
            .map(StoredMessage::options)
            .filter(candidate -> candidate.settings().hasInline())
            .findFirst()
            .orElse(group.first().options());
    MessageSource source = group.source();
    // A stored or configured mode applies to every sender's messages. An inline mode is limited by
    // its own sender's role.
    boolean mayCancelOthers = source.role().isOwner() || !options.settings().hasInline();
    boolean isCrashSuspect = group.state().attemptCount() >= MIN_CRASHES_FOR_RECOVERY_LANE;
    boolean canShareRun = options.kind() == ExecutionOptions.Kind.PROMPT && !isCrashSuspect;
    Optional<AgentDefinition> agent = settings.get().findAgent(group.session().key());
    RunSpec.Steering steering =
        agent
            .map(AgentDefinition::runtime)
            .filter(runtime -> canShareRun && runtime.supportsSteering())
            .map(runtime ->
                runtime.needsDebouncedSteering()
                    ? RunSpec.Steering.AFTER_QUIET_WINDOW
                    : RunSpec.Steering.AT_ONCE)
            .orElse(RunSpec.Steering.NEVER);
    List<String> lanes =
        isCrashSuspect
            ? Stream.concat(Stream.of(RECOVERY_LANE), options.lanes().stream()).toList()
            : options.lanes();
    return new Message<>(
        group.id(),
        group,
        new Authority(source.senderId(), mayCancelOthers),
        canShareRun ? source.toBatchingKey() : group,
        options.settings().toQueueSettings(),
        new RunSpec(
            lanes,
            steering,
            agent.flatMap(definition -> definition.resolveTimeout(options.lanes())).orElse(null)));
  }
}
