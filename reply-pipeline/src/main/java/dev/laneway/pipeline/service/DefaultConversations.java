package dev.laneway.pipeline.service;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.queue.QueueSettingsResolver;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.session.FallbackReader;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.session.ButtonPrompt;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.SessionInfo;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.api.ButtonMenuTable;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements {@link Conversations}. It reads stored rows, because a session can be on any node. */
public final class DefaultConversations implements Conversations {
  private static final int MAX_PAGE_SIZE = 1000;

  private final TransactionLoop loop;
  private final FallbackReader reader;
  private final Executor blockingExecutor;
  private final SessionCache sessions;
  private final ActiveRuns activeRuns;
  private final SessionEventBus events;
  private final SessionRequestHandler requests;
  private final QueueSettingsResolver settingsResolver;
  private final AccountRegistry accounts;

  private final Supplier<PipelineSettings> settings;

  public DefaultConversations(
      TransactionLoop loop,
      Store store,
      Executor blockingExecutor,
      SessionCache sessions,
      ActiveRuns activeRuns,
      SessionEventBus events,
      SessionRequestHandler requests,
      QueueSettingsResolver settingsResolver,
      AccountRegistry accounts,
      Supplier<PipelineSettings> settings) {
    this.loop = loop;
    this.reader = new FallbackReader(store, loop);
    this.blockingExecutor = blockingExecutor;
    this.sessions = sessions;
    this.activeRuns = activeRuns;
    this.events = events;
    this.requests = requests;
    this.settingsResolver = settingsResolver;
    this.accounts = accounts;

    this.settings = settings;
  }

  @Override
  public String canonicalKey(String sessionKey) {
    return settings.get().canonicalizeKey(sessionKey);
  }

  @Override
  public CompletableFuture<Stopped> stop(String sessionKey, Requester requester) {
    return requests.submit(sessionKey, new SessionRequest.Stop(requester));
  }

  @Override
  public CompletableFuture<Stopped> cancel(
      String sessionKey, String messageId, Requester requester) {
    return requests.submit(sessionKey, new SessionRequest.Cancel(messageId, requester));
  }

  @Override
  public CompletableFuture<Stopped> cancel(String sessionKey, long number, Requester requester) {
    return requests.submit(sessionKey, new SessionRequest.CancelByNumber(number, requester));
  }

  @Override
  public boolean canSend(Destination destination) {
    return accounts.canSend(new AccountId(destination.channel(), destination.account()));
  }

  @Override
  public CompletableFuture<SessionView> view(String sessionKey, String channel, int limit) {
    int pageSize = clampPageSize(limit);
    return loop.call(transaction -> {
      Tables tables = transaction.tables();
      SessionRow row =
          sessions
              .findLoaded(sessionKey)
              .map(Session::row)
              .or(() -> tables.sessions().find(sessionKey))
              .orElseGet(() -> SessionRow.empty(sessionKey));
      List<StoredMessage> unfinished = tables.messages().listUnfinished(sessionKey);
      Map<Long, MessageStatus> messages = new TreeMap<>();
      Stream.concat(
              tables.messages().listLatestInSession(sessionKey, pageSize).stream(),
              unfinished.stream())
          .forEach(message -> messages.put(message.number(), readStatus(tables, message)));
      for (StoredMessage steer : activeRuns.listTakenSteers(sessionKey)) {
        messages.put(
            steer.number(), readStatus(tables, steer.with(steer.state().withPhase(Phase.STEERED))));
      }
      return new SessionView(
          toSessionInfo(row, unfinished),
          tables.history().listBefore(sessionKey, Long.MAX_VALUE, pageSize),
          List.copyOf(messages.values()),
          settingsResolver.resolve(channel, row.override()).describe(channel),
          activeRuns.findDraft(sessionKey).orElse(null));
    });
  }

  @Override
  public CompletableFuture<List<HistoryItem>> history(String sessionKey, long before, int limit) {
    return readAsync(
        tables -> tables.history().listBefore(sessionKey, before, clampPageSize(limit)));
  }

  @Override
  public CompletableFuture<List<MessageStatus>> messages(
      String sessionKey, long before, int limit) {
    return readAsync(tables ->
        tables.messages().listBefore(sessionKey, before, clampPageSize(limit)).reversed().stream()
            .map(message -> readStatus(tables, message))
            .toList());
  }

  /**
   * Returns the status of {@code message}, whose notice also has those about its group's
   * attachments.
   */
  private static MessageStatus readStatus(Tables tables, StoredMessage message) {
    MessageStatus status = message.toStatus();
    Stream<String> attachmentNotices =
        tables.messageEvents().list(message.number()).stream()
            .filter(MessageEvent.AttachmentNotice.class::isInstance)
            .map(event -> ((MessageEvent.AttachmentNotice) event).text());
    return status.withNotice(
        Stream.concat(attachmentNotices, Stream.of(status.notice()))
            .filter(notice -> !notice.isEmpty())
            .collect(Collectors.joining("\n\n")));
  }

  @Override
  public CompletableFuture<List<SessionInfo>> list(
      String keyPrefix, Conversations.@Nullable Cursor after, int limit) {
    return readAsync(tables ->
        tables.sessions().list(keyPrefix, after, Math.clamp(limit, 1, MAX_PAGE_SIZE + 1)).stream()
            .map(row -> toSessionInfo(row, tables.messages().listUnfinished(row.key())))
            .toList());
  }

  @Override
  public CompletableFuture<Optional<FileData>> file(String sessionKey, String fileId) {
    return readAsync(tables -> tables.files().get(sessionKey, fileId));
  }

  @Override
  public CompletableFuture<List<ButtonPrompt>> listButtons(String sessionKey, String channel) {
    return loop.call(transaction ->
        transaction.tables().buttonMenus().listOpen(sessionKey).stream()
            .filter(row -> row.account().channel().equals(channel))
            .filter(row -> row.menu().expiresAt().isAfter(transaction.now()))
            .map(DefaultConversations::toPrompt)
            .toList());
  }

  @Override
  public Registration watch(Consumer<SessionEvent> listener) {
    return events.subscribe(listener);
  }

  @Override
  public Registration watchChanges(BiConsumer<String, SessionChange> listener) {
    return events.subscribeToChanges(listener);
  }

  private static ButtonPrompt toPrompt(ButtonMenuTable.Row row) {
    List<ButtonPrompt.Choice> choices =
        row.toButtons().stream()
            .map(button ->
                new ButtonPrompt.Choice(
                    button.id(), button.label(), EnumNames.format(button.style())))
            .toList();
    return new ButtonPrompt(
        row.messageNumber(), row.menu().title(), choices, row.menu().expiresAt());
  }

  private static int clampPageSize(int limit) {
    return Math.clamp(limit, 1, MAX_PAGE_SIZE);
  }

  private static SessionInfo toSessionInfo(SessionRow row, List<StoredMessage> unfinished) {
    int waitingCount = (int) unfinished.stream().filter(StoredMessage::isWaiting).count();
    return new SessionInfo(
        row.key(),
        row.title(),
        row.updatedAt(),
        waitingCount < unfinished.size(),
        waitingCount,
        row.usage().inputTokens(),
        row.usage().outputTokens());
  }

  private <T> CompletableFuture<T> readAsync(Function<Tables, T> query) {
    return CompletableFuture.supplyAsync(() -> reader.readTables(query), blockingExecutor);
  }
}
