package dev.laneway.testkit.runtime;

import static org.awaitility.Awaitility.await;

import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.guice.StandalonePipelineModule;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.SqlStore;
import dev.laneway.store.model.AccountId;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The real pipeline on a SQLite file, with one agent runtime and no channel. */
public final class RuntimeGateway implements AutoCloseable {
  public static final Duration TIMEOUT = Duration.ofSeconds(60);
  public static final String SENDER_NAME = "Ada Lovelace";

  private static final AccountId ACCOUNT = new AccountId(AccountId.GATEWAY_CHANNEL, "test");
  private static final Sender SENDER = new Sender("ada", SENDER_NAME, Sender.Kind.ADMIN, Set.of());

  /** A submitted message. */
  public record SentMessage(String session, String id) {}

  /**
   * How a message ended.
   *
   * @param text the answer, or the notice that the sender received instead
   * @param detail the cause for operators; empty if none
   */
  public record Result(Outcome outcome, String text, String detail, List<StoredFile> files) {}

  private final AgentRuntime runtime;
  private final SqlStore store;
  private final Pipeline pipeline;
  private final Inbox inbox;
  private final Conversations conversations;
  private final Queue<SessionEvent> events = new ConcurrentLinkedQueue<>();
  private final Semaphore endings = new Semaphore(0);

  /**
   * Starts the gateway, which resumes the unfinished messages in {@code database}. It closes {@code
   * runtime} when it closes.
   */
  public RuntimeGateway(AgentRuntime runtime, Path database) {
    this.runtime = runtime;
    store = SqlStore.openSqlite(database);
    PipelineSettings settings = PipelineSettings.of(new AgentDefinition(runtime, List.of(), null));
    Injector injector =
        Guice.createInjector(new StandalonePipelineModule(store, Time.system(), () -> settings));
    pipeline = injector.getInstance(Pipeline.class);
    inbox = injector.getInstance(AccountManager.class).openGatewayInbox(ACCOUNT);
    conversations = injector.getInstance(Conversations.class);
    conversations.watch(createRecorder(events, endings));
    pipeline.start().join();
  }

  private static Consumer<SessionEvent> createRecorder(
      Queue<SessionEvent> events, Semaphore endings) {
    return event -> {
      events.add(event);
      if (event instanceof SessionEvent.MessageEnded) {
        endings.release();
      }
    };
  }

  /** Stores a message or command in {@code session}, which is also its chat's id. */
  public SentMessage sendMessage(String session, String text) {
    String id = UUID.randomUUID().toString();
    inbox
        .receive(
            InboundMessage.text(
                id, Address.of(session), new Conversation.Named(session), SENDER, text, true))
        .join();
    return new SentMessage(session, id);
  }

  /** Returns the result of {@code message}; empty until it has ended. */
  public Optional<Result> findResult(SentMessage message) {
    return store.read(tables ->
        tables
            .messages()
            .find(ACCOUNT, message.session(), message.id())
            .flatMap(stored ->
                Optional.ofNullable(stored.state().outcome())
                    .map(outcome ->
                        tables
                            .findAnswer(stored)
                            .map(answer ->
                                new Result(
                                    outcome.outcome(),
                                    answer.text(),
                                    outcome.detail(),
                                    answer.files()))
                            .orElse(
                                new Result(
                                    outcome.outcome(),
                                    outcome.notice(),
                                    outcome.detail(),
                                    List.of())))));
  }

  /** Waits for the result of {@code message}. Only one thread may wait at a time. */
  public Result awaitResult(SentMessage message) throws InterruptedException {
    Optional<Result> result = findResult(message);
    while (result.isEmpty()) {
      if (!endings.tryAcquire(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new AssertionError("the message did not end within " + TIMEOUT);
      }
      endings.drainPermits();
      result = findResult(message);
    }
    return result.get();
  }

  /** Returns the events of {@code type} since this gateway started. */
  public <E extends SessionEvent> List<E> listEvents(Class<E> type) {
    return events.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Waits until the streamed text of all sessions contains {@code expected}. */
  public void awaitStreamedText(String expected) {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(5))
        .until(() ->
            listEvents(SessionEvent.Delta.class).stream()
                .map(SessionEvent.Delta::text)
                .collect(Collectors.joining())
                .contains(expected));
  }

  /** Stops without waiting for active runs, whose messages stay unfinished. */
  @Override
  public void close() {
    pipeline.close();
    runtime.close();
    store.close();
  }
}
