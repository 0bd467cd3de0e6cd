package dev.laneway.pipeline.intake;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.ThreadOpener;
import dev.laneway.plugin.channel.ThreadOpener.OpenedThread;
import dev.laneway.plugin.session.Phase;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.SessionTable;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.StoredMessage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes the top-level messages of a group chat whose channel has a {@link ThreadOpener}. */
public final class ReplyThreadRouter {
  private static final Logger log = LoggerFactory.getLogger(ReplyThreadRouter.class);

  /** Bounds the query, which runs on the writer thread. */
  private static final int MAX_SCANNED_MESSAGES = 100;

  private final MessageAggregator aggregator;
  private final Executor blockingExecutor;

  public ReplyThreadRouter(MessageAggregator aggregator, Executor blockingExecutor) {
    this.aggregator = aggregator;
    this.blockingExecutor = blockingExecutor;
  }

  /** Returns true if {@code message} is outside any thread on an account that opens threads. */
  static boolean isTopLevel(ConnectedAccount account, InboundMessage message) {
    return account.channel().threadOpener().isPresent()
        && message.conversation() instanceof Conversation.Room group
        && group.branch() == null;
  }

  /**
   * Opens the thread of a top-level request outside the writer thread. A later fragment of a paste
   * or an album joins the thread of the first. The result is empty if no thread was opened.
   */
  CompletableFuture<Optional<OpenedThread>> openThread(
      Transaction transaction,
      ConnectedAccount account,
      InboundMessage message,
      AdmittedMessage admitted) {
    Optional<OpenedThread> continued =
        streamChatMessages(transaction, admitted, 1)
            .filter(last -> isInThread(admitted, last) && isIncomplete(transaction, last))
            .findFirst()
            .flatMap(last ->
                Optional.ofNullable(last.source().address().thread())
                    .map(id -> new OpenedThread(id, getBranch(admitted, last))));
    return continued.isPresent()
        ? completedFuture(continued)
        : CompletableFuture.supplyAsync(() -> callOpener(account, message), blockingExecutor);
  }

  private boolean isIncomplete(Transaction transaction, StoredMessage last) {
    return last.content().album().isEmpty()
        ? aggregator.continuesPaste(transaction, last.source())
        : last.state().phase() == Phase.ASSEMBLING;
  }

  private static Optional<OpenedThread> callOpener(
      ConnectedAccount account, InboundMessage message) {
    try {
      return requireNonNull(account.channel().threadOpener().orElseThrow().openThread(message));
    } catch (ChannelException | RuntimeException e) {
      log.warn(
          "Could not open a thread on {}; answering in the chat: {}", account.id(), e.getMessage());
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    return Optional.empty();
  }

  /**
   * Returns {@code message} as an addressed message of {@code thread}, and passes the chat's unread
   * context and session settings to the thread's session.
   */
  static InboundMessage enterThread(
      Transaction transaction,
      InboundMessage message,
      AdmittedMessage admitted,
      Optional<OpenedThread> thread) {
    if (thread.isEmpty()) {
      return relocateMessage(message, message.address(), null);
    }
    String threadKey = admitted.sessionKey() + ":" + thread.get().branch();
    transaction
        .tables()
        .groupContext()
        .movePending(admitted.sessionKey(), threadKey, admitted.source().account());
    SessionTable sessions = transaction.tables().sessions();
    sessions
        .find(admitted.sessionKey())
        .map(parent ->
            SessionRow.empty(threadKey)
                .withModel(parent.model())
                .withReasoningEffort(parent.reasoningEffort())
                .withOverride(parent.override()))
        .filter(
            row -> !row.equals(SessionRow.empty(threadKey)) && sessions.find(threadKey).isEmpty())
        .ifPresent(row -> sessions.insert(row.withUpdatedAt(transaction.now())));
    return relocateMessage(
        message, new Address(message.address().chat(), thread.get().id()), thread.get().branch());
  }

  /**
   * Returns a top-level command that refers to an earlier request, moved to the session of its
   * sender's latest such request if that is in a thread. Its reply address is unchanged.
   */
  static Optional<InboundMessage> redirectCommand(
      Transaction transaction,
      InboundMessage message,
      AdmittedMessage admitted,
      String commandName) {
    Predicate<StoredMessage> isSubject =
        switch (commandName) {
          case "stop" -> request -> request.state().outcome() == null;
          case "retry" -> StoredMessage::hasFailed;
          case "why" -> request -> request.options().kind() != ExecutionOptions.Kind.COMMAND;
          default -> null;
        };
    return isSubject == null
        ? Optional.empty()
        : streamChatMessages(transaction, admitted, MAX_SCANNED_MESSAGES)
            .filter(isSubject)
            .findFirst()
            .filter(request -> isInThread(admitted, request))
            .map(request ->
                relocateMessage(message, message.address(), getBranch(admitted, request)));
  }

  /**
   * Streams those of the sender's latest {@code limit} messages that are in this chat or its
   * threads.
   */
  private static Stream<StoredMessage> streamChatMessages(
      Transaction transaction, AdmittedMessage admitted, int limit) {
    return transaction
        .tables()
        .messages()
        .listLatestFromSender(admitted.source().senderId(), limit)
        .stream()
        .filter(stored ->
            stored.source().account().equals(admitted.source().account())
                && stored.source().address().chat().equals(admitted.source().address().chat()));
  }

  private static boolean isInThread(AdmittedMessage topLevel, StoredMessage stored) {
    return stored.sessionKey().startsWith(topLevel.sessionKey() + ":");
  }

  private static String getBranch(AdmittedMessage topLevel, StoredMessage inThread) {
    return inThread.sessionKey().substring(topLevel.sessionKey().length() + 1);
  }

  /** The result is addressed, because {@code message} has passed the mention check. */
  private static InboundMessage relocateMessage(
      InboundMessage message, Address address, @Nullable String branch) {
    var group = (Conversation.Room) message.conversation();
    return new InboundMessage(
        message.id(),
        address,
        new Conversation.Room(group.kind(), group.id(), branch, group.path()),
        message.sender(),
        message.text(),
        true,
        message.quote(),
        message.attachments(),
        message.album(),
        message.sentAt());
  }
}
