package dev.laneway.pipeline;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.admit.MentionMatcher;
import dev.laneway.pipeline.admit.PairingService;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.PairingControl;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.RetryControl;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.assemble.AttachmentDownloader;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.cluster.ManualCluster;
import dev.laneway.pipeline.cluster.SharedLaneQueues;
import dev.laneway.pipeline.command.ApprovalCommands;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.pipeline.command.PairCommand;
import dev.laneway.pipeline.command.Pickers;
import dev.laneway.pipeline.command.QueueCommands;
import dev.laneway.pipeline.command.RetryCommand;
import dev.laneway.pipeline.command.SessionCommands;
import dev.laneway.pipeline.context.GroupContext;
import dev.laneway.pipeline.context.ThreadImporter;
import dev.laneway.pipeline.delivery.AccountOwnership;
import dev.laneway.pipeline.delivery.ButtonService;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.intake.BacklogLimiter;
import dev.laneway.pipeline.intake.BlockingCommandExecutor;
import dev.laneway.pipeline.intake.InboundInterceptor;
import dev.laneway.pipeline.intake.InboundProcessor;
import dev.laneway.pipeline.intake.MessageEditor;
import dev.laneway.pipeline.intake.MessageRouter;
import dev.laneway.pipeline.intake.RefusalThrottle;
import dev.laneway.pipeline.intake.RejectionRecorder;
import dev.laneway.pipeline.intake.ReplyThreadRouter;
import dev.laneway.pipeline.intake.RequestForwarder;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.pipeline.loop.LoopDriver;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.pipeline.outage.CircuitBreakers;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.owner.ApprovalLedger;
import dev.laneway.pipeline.owner.OwnerNotifier;
import dev.laneway.pipeline.queue.CancellationService;
import dev.laneway.pipeline.queue.CrashLimiter;
import dev.laneway.pipeline.queue.MessageReopener;
import dev.laneway.pipeline.queue.PermitGate;
import dev.laneway.pipeline.queue.QueueEffectHandler;
import dev.laneway.pipeline.queue.QueueHooks;
import dev.laneway.pipeline.queue.QueueService;
import dev.laneway.pipeline.queue.QueueSettingsResolver;
import dev.laneway.pipeline.queue.RemovalRecorder;
import dev.laneway.pipeline.queue.SessionRecovery;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.run.ApprovalService;
import dev.laneway.pipeline.run.RunLauncher;
import dev.laneway.pipeline.run.RunServices;
import dev.laneway.pipeline.run.RunStarter;
import dev.laneway.pipeline.run.RunTerminator;
import dev.laneway.pipeline.run.StopButtons;
import dev.laneway.pipeline.service.DefaultAccountManager;
import dev.laneway.pipeline.service.DefaultConversations;
import dev.laneway.pipeline.service.DefaultPairingControl;
import dev.laneway.pipeline.service.DefaultPipeline;
import dev.laneway.pipeline.service.DefaultQueueInspector;
import dev.laneway.pipeline.service.DefaultRetryControl;
import dev.laneway.pipeline.service.DefaultSessionControl;
import dev.laneway.pipeline.service.Node;
import dev.laneway.pipeline.service.SingleNode;
import dev.laneway.pipeline.session.EventRelay;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.pipeline.session.SessionOwnership;
import dev.laneway.pipeline.session.SessionScheduling;
import dev.laneway.pipeline.session.WaitRecorder;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Effect;
import dev.laneway.store.api.Store;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * A pipeline without threads, whose loop the test steps. It is a cluster node if its store has a
 * cluster connection. It is wired by hand, because a simulation creates millions of them.
 */
public final class ManualPipeline {
  public final GroupCommitLoop loop;
  public final Pipeline lifecycle;
  public final AccountManager accounts;
  public final Conversations conversations;
  public final SessionControl sessionControl;
  public final PairingControl pairing;
  public final RetryControl retries;
  public final QueueInspector inspector;
  public final SessionCache sessions;
  public final ApprovalService approvals;
  public final Outbox outbox;

  private final TransactionHooks hooks;
  private final SessionScheduling scheduling;
  private final QueueEffectHandler effectHandler;
  private final Set<ChatCommandSource> commandSources = new LinkedHashSet<>();

  public ManualPipeline(
      Store store,
      Time time,
      LongSupplier monotonicMillis,
      RandomGenerator random,
      Executor blockingExecutor,
      RunLauncher launcher,
      LoopDriver driver,
      Supplier<PipelineSettings> settings) {
    loop = new GroupCommitLoop(store, time, monotonicMillis);
    Optional<ManualCluster> cluster =
        store.clusterConnection().map(_ -> new ManualCluster(loop, store));
    SessionOwnership ownership =
        cluster
            .<SessionOwnership>map(parts -> parts.sessionLocks)
            .orElse(SessionOwnership.EXCLUSIVE);
    var registry = new AccountRegistry();
    var events =
        new SessionEventBus(
            cluster.<EventRelay>map(parts -> parts.notifier).orElse(EventRelay.NONE));
    var listeners = new PipelineListeners(() -> Set.of(new WaitRecorder()));
    var commands = new CommandRegistry(() -> commandSources);
    outbox =
        new Outbox(
            loop,
            store,
            registry,
            blockingExecutor,
            cluster
                .<AccountOwnership>map(parts -> parts.accountOwnership)
                .orElse(AccountOwnership.ALL),
            settings);
    Optional<ManualCluster.Services> clusterServices =
        cluster.map(parts -> parts.new Services(outbox, events));
    DeliveryService delivery =
        clusterServices.<DeliveryService>map(parts -> parts.delivery).orElse(outbox);
    RequestForwarder forwarder =
        clusterServices
            .<RequestForwarder>map(parts -> parts.forwarder)
            .orElse(RequestForwarder.NONE);
    var buttons = new ButtonService(registry, delivery, outbox, random);
    var messages = new MessageLifecycle(events, delivery, listeners, buttons);
    var owners = new OwnerNotifier(buttons, events, settings);
    var ledger = new ApprovalLedger(owners, messages, settings);
    sessions = new SessionCache(loop, events, ownership, this::getScheduling);
    var dispatcher =
        new Dispatcher<MessageGroup>(
            settings.get().queue(),
            loop.timers(),
            this::applyEffect,
            new QueueHooks(
                loop,
                listeners,
                cluster.<PermitGate>map(parts -> parts.gate).orElse(PermitGate.OPEN)));

    var queues = new QueueService(dispatcher, messages, settings);
    var aggregator =
        new MessageAggregator(
            loop,
            sessions,
            messages,
            registry,
            settings,
            new AttachmentDownloader(
                loop, registry, blockingExecutor, store, new FakeAttachmentProcessor()),
            queues::enqueue);
    var removals = new RemovalRecorder(messages, settings);
    var cancellations =
        new CancellationService(dispatcher, aggregator, messages, removals, listeners, outbox);
    approvals = new ApprovalService(loop, dispatcher, sessions, ledger);
    var stopButtons = new StopButtons(loop, sessions, buttons, approvals, settings);
    scheduling =
        new SessionRecovery(
            dispatcher,
            queues,
            aggregator,
            messages,
            ledger,
            stopButtons,
            new CrashLimiter(loop, dispatcher, sessions, ownership, messages));

    var breakers = new CircuitBreakers(loop, time);
    var suspensions =
        new SuspensionManager(loop, dispatcher, sessions, messages, breakers, listeners, settings);
    var activeRuns = new ActiveRuns(loop);
    Optional<SharedLaneQueues> laneQueues =
        clusterServices.map(parts ->
            parts.createLaneQueues(sessions, dispatcher, activeRuns, aggregator, suspensions));

    var terminator = new RunTerminator(dispatcher, sessions, activeRuns, suspensions);
    var groupContext = new GroupContext(registry, messages, settings);
    var starter =
        new RunStarter(
            new RunServices(loop, dispatcher, sessions, approvals, terminator, suspensions),
            activeRuns,
            messages,
            events,
            delivery,
            listeners,
            settings,
            launcher,
            groupContext,
            stopButtons);
    effectHandler =
        new QueueEffectHandler(
            loop,
            sessions,
            messages,
            removals,
            activeRuns,
            starter,
            terminator,
            listeners,
            suspensions);

    var resolver = new QueueSettingsResolver(settings, registry);
    var pickers = new Pickers(buttons);
    commandSources.add(new QueueCommands(sessions, cancellations, activeRuns, resolver, pickers));
    commandSources.add(
        new SessionCommands(
            sessions, cancellations, activeRuns, resolver, settings, commands, pickers));
    commandSources.add(new ApprovalCommands(approvals));

    var pairingService =
        new PairingService(random, text -> commands.findMatch(text).isPresent(), owners);
    var rejections = new RejectionRecorder(delivery);
    var router =
        new MessageRouter(
            commands,
            resolver,
            aggregator,
            queues,
            messages,
            settings,
            buttons,
            new BlockingCommandExecutor(loop, sessions, messages, blockingExecutor));
    var reopener = new MessageReopener(registry, messages, queues, buttons);
    var requests =
        new SessionRequestHandler(
            loop,
            sessions,
            forwarder,
            router,
            new MessageEditor(commands, cancellations, rejections, settings),
            cancellations,
            messages,
            queues,
            reopener);
    retries = new DefaultRetryControl(reopener, requests);
    commandSources.add(new RetryCommand(retries));
    var inbound =
        new InboundProcessor(
            new AdmissionController(settings, pairingService, aggregator, loop),
            new BacklogLimiter(sessions, settings),
            rejections,
            commands,
            ownership,
            requests,
            forwarder,
            router,
            new MentionMatcher(settings, blockingExecutor),
            new RefusalThrottle(loop),
            groupContext,
            new ThreadImporter(groupContext, settings, blockingExecutor),
            new ReplyThreadRouter(aggregator, blockingExecutor),
            listeners);

    Node node =
        clusterServices
            .<Node>map(parts ->
                parts.createNode(
                    blockingExecutor,
                    sessions,
                    laneQueues.orElseThrow(),
                    requests,
                    approvals,
                    listeners))
            .orElseGet(() -> new SingleNode(outbox, sessions));
    hooks = node instanceof TransactionHooks nodeHooks ? nodeHooks : TransactionHooks.NONE;
    conversations =
        new DefaultConversations(
            loop,
            store,
            blockingExecutor,
            sessions,
            activeRuns,
            events,
            requests,
            resolver,
            registry,
            settings);
    accounts =
        new DefaultAccountManager(
            loop,
            store,
            time,
            node,
            registry,
            inbound,
            requests,
            outbox,
            conversations,
            commands,
            new InboundInterceptor(
                settings,
                inbound,
                commands,
                rejections,
                new FakeAttachmentProcessor(),
                blockingExecutor),
            settings);
    sessionControl =
        new DefaultSessionControl(sessions, dispatcher, queues, requests, forwarder, events);
    pairing = new DefaultPairingControl(pairingService, requests);
    commandSources.add(new PairCommand(pairing));
    inspector =
        new DefaultQueueInspector(
            loop, dispatcher, sessions, activeRuns, outbox, breakers, suspensions, approvals);
    lifecycle =
        new DefaultPipeline(
            loop,
            driver,
            time,
            node,
            dispatcher,
            terminator,
            breakers,
            outbox,
            registry,
            inspector,
            settings);
  }

  /** Runs one transaction. Returns false if no task or timer was due. */
  public boolean runOnce() {
    return loop.runOnce(hooks);
  }

  private SessionScheduling getScheduling() {
    return scheduling;
  }

  private void applyEffect(Effect<MessageGroup> effect) {
    effectHandler.accept(effect);
  }
}
