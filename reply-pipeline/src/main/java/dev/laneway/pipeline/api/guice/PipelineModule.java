package dev.laneway.pipeline.api.guice;

import com.google.common.base.Suppliers;
import com.google.inject.Provider;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.multibindings.OptionalBinder;
import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.admit.MentionMatcher;
import dev.laneway.pipeline.admit.PairingService;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.AccountProbes;
import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.PairingControl;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.RetryControl;
import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.pipeline.api.RunToolSource;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.assemble.AttachmentDownloader;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.command.ApprovalCommands;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.pipeline.command.PairCommand;
import dev.laneway.pipeline.command.Pickers;
import dev.laneway.pipeline.command.QueueCommands;
import dev.laneway.pipeline.command.RetryCommand;
import dev.laneway.pipeline.command.SessionCommands;
import dev.laneway.pipeline.context.GroupContext;
import dev.laneway.pipeline.context.ThreadImporter;
import dev.laneway.pipeline.delivery.ButtonService;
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
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.pipeline.loop.LoopDriver;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.pipeline.loop.WriterThread;
import dev.laneway.pipeline.outage.CircuitBreakers;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.owner.ApprovalLedger;
import dev.laneway.pipeline.owner.OwnerNotifier;
import dev.laneway.pipeline.queue.CancellationService;
import dev.laneway.pipeline.queue.CrashLimiter;
import dev.laneway.pipeline.queue.MessageReopener;
import dev.laneway.pipeline.queue.QueueEffectHandler;
import dev.laneway.pipeline.queue.QueueHooks;
import dev.laneway.pipeline.queue.QueueService;
import dev.laneway.pipeline.queue.QueueSettingsResolver;
import dev.laneway.pipeline.queue.RemovalRecorder;
import dev.laneway.pipeline.queue.SessionRecovery;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.run.ApprovalService;
import dev.laneway.pipeline.run.BlockingAgentRun;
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
import dev.laneway.pipeline.session.FallbackReader;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.pipeline.session.SessionOwnership;
import dev.laneway.pipeline.session.WaitRecorder;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.queue.Dispatcher;
import dev.laneway.store.api.Store;
import java.security.SecureRandom;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.slf4j.LoggerFactory;

/**
 * Binds the pipeline's {@code api} interfaces and {@link Conversations}.
 *
 * <p>It requires {@link Store}, {@link Time}, a {@code Supplier<PipelineSettings>}, and either
 * {@link SingleNodeModule} or {@link ClusterModule}. Other modules can add to the sets of {@link
 * ChatCommandSource}, {@link RunToolSource} and {@link PipelineListener}.
 *
 * <p>The graph is acyclic except for the callbacks that are injected as providers here: those three
 * sets, the dispatcher's effects, and the requeueing of a reloaded session.
 */
public final class PipelineModule extends ComponentModule {
  /** EX_SOFTWARE of sysexits.h. */
  private static final int EXIT_CODE_WRITER_DIED = 70;

  @Override
  protected void configure() {
    bind(TransactionLoop.class).to(GroupCommitLoop.class);
    bind(Executor.class).to(ExecutorService.class);
    OptionalBinder.newOptionalBinder(binder(), AttachmentProcessor.class)
        .setDefault()
        .toInstance(AttachmentProcessor.PASS_THROUGH);
    bind(RandomGenerator.class).toInstance(new SecureRandom());

    bindComponents(
        AccountRegistry.class,
        AdmissionController.class,
        AttachmentDownloader.class,
        BacklogLimiter.class,
        MentionMatcher.class,
        RefusalThrottle.class,
        RejectionRecorder.class,
        GroupContext.class,
        ThreadImporter.class,
        ReplyThreadRouter.class,
        InboundProcessor.class,
        InboundInterceptor.class,
        BlockingCommandExecutor.class,
        MessageRouter.class,
        MessageEditor.class,
        SessionRequestHandler.class);
    bindComponents(SessionEventBus.class, MessageLifecycle.class);
    bindComponents(
        QueueSettingsResolver.class,
        QueueService.class,
        CancellationService.class,
        RemovalRecorder.class,
        MessageReopener.class,
        QueueEffectHandler.class,
        SessionRecovery.class,
        CrashLimiter.class);
    bindComponents(
        ActiveRuns.class,
        RunServices.class,
        RunStarter.class,
        RunTerminator.class,
        StopButtons.class,
        ApprovalService.class);
    bindComponents(ButtonService.class, OwnerNotifier.class, ApprovalLedger.class, Pickers.class);
    bindComponents(CircuitBreakers.class, SuspensionManager.class, QueueHooks.class);
    bind(AccountProbes.class).to(AccountRegistry.class);
    bindComponents(Outbox.class);
    bind(OutboxControl.class).to(Outbox.class);

    bindComponent(Pipeline.class, DefaultPipeline.class);
    bindComponent(AccountManager.class, DefaultAccountManager.class);
    bindComponent(SessionControl.class, DefaultSessionControl.class);
    bindComponent(QueueInspector.class, DefaultQueueInspector.class);
    bindComponent(RetryControl.class, DefaultRetryControl.class);
    bindComponent(PairingControl.class, DefaultPairingControl.class);
    bindComponent(Conversations.class, DefaultConversations.class);

    bindIntoSet(
        ChatCommandSource.class,
        QueueCommands.class,
        SessionCommands.class,
        RetryCommand.class,
        ApprovalCommands.class,
        PairCommand.class);
    Multibinder.newSetBinder(binder(), RunToolSource.class);
    Multibinder.newSetBinder(binder(), RunObserver.Factory.class);
    bindIntoSet(PipelineListener.class, WaitRecorder.class);
  }

  @Provides
  @Singleton
  static GroupCommitLoop provideLoop(Store store, Time time) {
    return new GroupCommitLoop(store, time, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
  }

  @Provides
  @Singleton
  static ExecutorService provideBlockingExecutor() {
    return Executors.newVirtualThreadPerTaskExecutor();
  }

  @Provides
  @Singleton
  static LoopDriver provideLoopDriver(
      GroupCommitLoop loop, TransactionHooks hooks, ExecutorService blockingExecutor) {
    WriterThread writer = WriterThread.start(loop, hooks, PipelineModule::haltProcess);
    return () -> {
      writer.stop();
      blockingExecutor.shutdownNow();
    };
  }

  @Provides
  @Singleton
  static Dispatcher<MessageGroup> provideDispatcher(
      TransactionLoop loop,
      Supplier<PipelineSettings> settings,
      QueueHooks hooks,
      Provider<QueueEffectHandler> handlerProvider) {
    Supplier<QueueEffectHandler> handler = memoize(handlerProvider);
    return new Dispatcher<>(
        settings.get().queue(), loop.timers(), effect -> handler.get().accept(effect), hooks);
  }

  @Provides
  @Singleton
  static SessionCache provideSessionCache(
      TransactionLoop loop,
      SessionEventBus events,
      SessionOwnership ownership,
      Provider<SessionRecovery> recovery) {
    return new SessionCache(loop, events, ownership, recovery::get);
  }

  @Provides
  @Singleton
  static MessageAggregator provideAggregator(
      TransactionLoop loop,
      SessionCache sessions,
      MessageLifecycle lifecycle,
      AccountRegistry accounts,
      Supplier<PipelineSettings> settings,
      AttachmentDownloader downloader,
      QueueService queues) {
    return new MessageAggregator(
        loop, sessions, lifecycle, accounts, settings, downloader, queues::enqueue);
  }

  @Provides
  @Singleton
  static PairingService providePairingService(
      RandomGenerator random, CommandRegistry commands, OwnerNotifier owners) {
    return new PairingService(random, text -> commands.findMatch(text).isPresent(), owners);
  }

  @Provides
  @Singleton
  static CommandRegistry provideCommandRegistry(Provider<Set<ChatCommandSource>> sources) {
    return new CommandRegistry(sources::get);
  }

  @Provides
  @Singleton
  static PipelineListeners provideListeners(Provider<Set<PipelineListener>> listeners) {
    return new PipelineListeners(memoize(listeners));
  }

  @Provides
  @Singleton
  static RunLauncher provideRunLauncher(
      Store store,
      TransactionLoop loop,
      Provider<Set<RunToolSource>> toolSources,
      Provider<Set<RunObserver.Factory>> observerFactories) {
    return BlockingAgentRun.createLauncher(
        new FallbackReader(store, loop), memoize(toolSources), memoize(observerFactories));
  }

  /**
   * Halts without running shutdown hooks, which would wait for the dead writer. A restart recovers
   * as after a crash.
   */
  private static void haltProcess(Throwable error) {
    try {
      LoggerFactory.getLogger(WriterThread.class)
          .error("The writer thread died, so the process exits", error);
    } finally {
      Runtime.getRuntime().halt(EXIT_CODE_WRITER_DIED);
    }
  }

  private static <T> Supplier<T> memoize(Provider<T> provider) {
    return Suppliers.memoize(provider::get);
  }
}
