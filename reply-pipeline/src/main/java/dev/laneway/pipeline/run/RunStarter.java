package dev.laneway.pipeline.run;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.context.GroupContext;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.PromptFormatter;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.pipeline.session.TokenQuota;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Requester;
import dev.laneway.queue.Batch;
import dev.laneway.queue.Effect;
import dev.laneway.queue.Run;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.Role;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts a run that has acquired its permits: stores its prompt, and launches it after the commit.
 */
public final class RunStarter {
  private static final Logger log = LoggerFactory.getLogger(RunStarter.class);
  private static final long MIN_LOGGED_WAIT_MILLIS = 2000;

  private final RunServices services;
  private final ActiveRuns activeRuns;
  private final MessageLifecycle lifecycle;
  private final SessionEventBus events;
  private final DeliveryService delivery;
  private final PipelineListeners listeners;
  private final Supplier<PipelineSettings> settings;
  private final RunLauncher launcher;
  private final GroupContext groupContext;
  private final StopButtons stopButtons;

  public RunStarter(
      RunServices services,
      ActiveRuns activeRuns,
      MessageLifecycle lifecycle,
      SessionEventBus events,
      DeliveryService delivery,
      PipelineListeners listeners,
      Supplier<PipelineSettings> settings,
      RunLauncher launcher,
      GroupContext groupContext,
      StopButtons stopButtons) {
    this.services = services;
    this.activeRuns = activeRuns;
    this.lifecycle = lifecycle;
    this.events = events;
    this.delivery = delivery;
    this.listeners = listeners;
    this.settings = settings;
    this.launcher = launcher;
    this.groupContext = groupContext;
    this.stopButtons = stopButtons;
  }

  public void start(Transaction transaction, Effect.Start<MessageGroup> start) {
    MessageGroup firstGroup = start.turn().all().getFirst().payload();
    Session session = firstGroup.session();
    boolean launching = false;
    try {
      if (!session.isDiscarded()) {
        services.sessions().touch(transaction, session);
        session.clearNotifiedTopics();
        reportWait(transaction, start);
        Optional<AgentDefinition> agent = settings.get().findAgent(session.key());
        Optional<OutcomeRecord> rejection =
            agent.isEmpty()
                ? Optional.of(toUnknownAgentFailure(session))
                : checkQuota(transaction, start.turn(), firstGroup);
        if (rejection.isPresent()) {
          lifecycle.end(transaction, services.dispatcher().answer(start.run()), rejection.get());
        } else {
          createRun(transaction, start, firstGroup, agent.orElseThrow());
          launching = true;
        }
      }
    } finally {
      if (!launching) {
        services.terminator().finish(start.run());
      }
    }
  }

  private void reportWait(Transaction transaction, Effect.Start<MessageGroup> start) {
    String lane = start.lanes().isEmpty() ? "" : start.lanes().getLast();
    listeners.onRunStarted(transaction, lane, start.waitedMillis());
    if (start.waitedMillis() > MIN_LOGGED_WAIT_MILLIS) {
      log.debug(
          "{} queued for {}ms in lane {} (depth {})",
          start.run().session(),
          start.waitedMillis(),
          lane,
          start.depth());
    }
  }

  private static OutcomeRecord toUnknownAgentFailure(Session session) {
    return OutcomeRecord.of(Outcome.FAILED, "its agent is not configured")
        .withDetail("Add the agent of the session " + session.key() + " to agents.list.")
        .withNotice("No answer: this session's agent is not configured.");
  }

  /**
   * A turn is refused only if it is new and all its messages are from the sender who is over quota.
   */
  private Optional<OutcomeRecord> checkQuota(
      Transaction transaction, Batch<MessageGroup> turn, MessageGroup firstGroup) {
    String senderId = firstGroup.source().senderId();
    return firstGroup.state().startedAt() == null
            && turn.all().stream()
                .allMatch(message -> message.payload().source().senderId().equals(senderId))
        ? TokenQuota.checkQuota(transaction, firstGroup.source(), settings.get().limits())
        : Optional.empty();
  }

  private void createRun(
      Transaction transaction,
      Effect.Start<MessageGroup> start,
      MessageGroup firstGroup,
      AgentDefinition agent) {
    Run<MessageGroup> handle = start.run();
    boolean resumed = firstGroup.state().inHistory();
    boolean owner = areAllFromOwners(start.turn());
    var buffer = new StreamBuffer(events, delivery, settings.get().limits().answerChars());
    buffer.setTarget(firstGroup);
    ZoneId userTimeZone = settings.get().userTimeZone();
    var writer =
        new RunStateWriter(
            services.dispatcher(),
            lifecycle,
            handle,
            firstGroup,
            buffer,
            steers -> !owner || areAllFromOwners(steers),
            steers -> groupContext.attachContext(services.loop().currentTransaction(), steers),
            userTimeZone);
    if (!resumed) {
      listeners.onTurnStarting(transaction, firstGroup.session(), firstGroup.first());
    }
    boolean resumesToolCalls = agent.runtime().resumesToolCalls();
    if (!resumesToolCalls) {
      firstGroup.session().closeOpenCalls(transaction);
    }
    groupContext.attachContext(transaction, start.turn());
    List<Entry.User> prompt = PromptFormatter.toEntries(start.turn(), userTimeZone);
    writer.addToRun(transaction, start.turn(), prompt, false);
    var context =
        new RunContext(
            firstGroup.first(),
            agent,
            new Requester(firstGroup.source().senderId(), owner),
            prompt,
            resumed,
            firstGroup.session().row(),
            groupContext.resolveSettings(transaction, firstGroup.source()),
            settings.get().interceptors(),
            resumesToolCalls,
            firstGroup.session().listOpenCalls());
    var run =
        new AsyncAgentRun(
            services,
            handle,
            context,
            writer,
            buffer,
            services.suspensions().createTracker(firstGroup));
    handle.suspendOnStall(run.providerCalls()::failUnresponsiveCalls);
    activeRuns.add(run);
    stopButtons.scheduleNotice(run);
    transaction.afterCommit(() -> {
      if (handle.isActive()) {
        run.launch(launcher);
      }
    });
  }

  /** A stored owner role counts only while the configuration still grants it. */
  private boolean areAllFromOwners(Batch<MessageGroup> batch) {
    return batch.all().stream()
        .map(message -> message.payload().source())
        .allMatch(source ->
            source.role() == Role.ADMIN
                || (source.role() == Role.OWNER
                    && settings.get().commands().isOwner(source.senderId())));
  }
}
