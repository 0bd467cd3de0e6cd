package dev.laneway.pipeline.context;

import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.QuoteFormatter;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Imports a thread's title, root and earlier messages when the bot is first addressed in it. */
public final class ThreadImporter {
  private static final Logger log = LoggerFactory.getLogger(ThreadImporter.class);

  private final GroupContext context;
  private final Supplier<PipelineSettings> settings;
  private final Executor blockingExecutor;

  public ThreadImporter(
      GroupContext context, Supplier<PipelineSettings> settings, Executor blockingExecutor) {
    this.context = context;
    this.settings = settings;
    this.blockingExecutor = blockingExecutor;
  }

  /**
   * Starts a fetch outside the writer thread if {@code message} is in a thread whose session has no
   * history. A failed fetch yields an empty history, so that the message is still answered.
   */
  public Optional<CompletableFuture<ThreadHistory>> fetchIfNew(
      Transaction transaction,
      ConnectedAccount account,
      InboundMessage message,
      AdmittedMessage admitted) {
    if (!(message.conversation() instanceof Conversation.Room group)
        || group.branch() == null
        || !account.channel().hasThreadHistory()
        || transaction
            .tables()
            .sessions()
            .find(admitted.sessionKey())
            .filter(row -> row.lastPosition() > 0)
            .isPresent()) {
      return Optional.empty();
    }
    int limit = context.resolveSettings(transaction, admitted.source()).historyLimit();
    return Optional.of(
        CompletableFuture.supplyAsync(
            () ->
                ThreadInterceptor.interceptThread(
                    settings.get().interceptors(),
                    account.id(),
                    message.address(),
                    fetchThread(account, message, limit)),
            blockingExecutor));
  }

  private static ThreadHistory fetchThread(
      ConnectedAccount account, InboundMessage message, int limit) {
    try {
      return Objects.requireNonNull(account.channel().fetchThread(message, limit));
    } catch (ChannelException | RuntimeException e) {
      log.warn("Could not fetch a thread of {}: {}", account.id(), e.getMessage());
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    return ThreadHistory.EMPTY;
  }

  /**
   * Makes the root the quote of a message that has none, so that its attachments are read. The
   * result is addressed, because {@code message} passed the mention check before the fetch.
   */
  public static InboundMessage quoteRoot(InboundMessage message, ThreadHistory thread) {
    ThreadHistory.Post root = thread.root().orElse(null);
    InboundMessage.Quote quote =
        root == null || message.quote() != null ? message.quote() : root.content();
    return new InboundMessage(
        message.id(),
        message.address(),
        message.conversation(),
        message.sender(),
        message.text(),
        true,
        quote,
        message.attachments(),
        message.album(),
        message.sentAt());
  }

  /**
   * Stores the messages of allowed senders as context, and returns {@code admitted} with the title.
   */
  public AdmittedMessage importThread(
      Transaction transaction,
      ConnectedAccount account,
      InboundMessage message,
      AdmittedMessage admitted,
      ThreadHistory thread) {
    Predicate<Sender> isListed =
        AdmissionController.createSenderFilter(transaction, account, admitted.source());
    Predicate<InboundMessage.Quote> isAllowed =
        content -> content.ours() || isListed.test(content.sender());
    if (context.resolveSettings(transaction, admitted.source()).historyLimit() > 0) {
      // A root is often an alert that another bot posted, so allowBots applies only to replies.
      Stream<ThreadHistory.Post> root =
          thread.root().stream().filter(post -> !post.content().equals(message.quote()));
      Stream<ThreadHistory.Post> replies =
          thread.replies().stream()
              .filter(post ->
                  post.content().ours()
                      || post.content().sender().kind() != Sender.Kind.BOT
                      || account.config().allowBots())
              .filter(post ->
                  transaction
                      .tables()
                      .messages()
                      .find(new MessageKey(account.id(), message.address().chat(), post.id()))
                      .isEmpty());
      Stream.concat(root.map(ThreadImporter::toRootCopy), replies)
          .filter(post -> isAllowed.test(post.content()))
          .forEach(post -> addPost(transaction, message, admitted, post));
    }
    InboundMessage.Quote title = thread.title().orElse(null);
    return title != null && isAllowed.test(title)
        ? GroupContext.addNote(
            admitted, "[Thread title: " + QuoteFormatter.formatLabel(title.text()) + "]")
        : admitted;
  }

  /** The root's own id may already belong to a row of the parent chat's session. */
  private static ThreadHistory.Post toRootCopy(ThreadHistory.Post root) {
    return new ThreadHistory.Post(root.id() + "/root", root.sentAt(), root.content());
  }

  private void addPost(
      Transaction transaction,
      InboundMessage trigger,
      AdmittedMessage admitted,
      ThreadHistory.Post post) {
    InboundMessage.Quote content = post.content();
    var message =
        new InboundMessage(
            post.id(),
            trigger.address(),
            trigger.conversation(),
            content.sender(),
            content.text(),
            false,
            null,
            List.copyOf(content.attachments()),
            null,
            post.sentAt());
    AccountId account = admitted.source().account();
    MessageSource source =
        content.ours()
            ? new MessageSource(
                account,
                trigger.address(),
                post.id(),
                GroupContext.BOT_SENDER_ID,
                "",
                Role.MEMBER,
                true)
            : AdmissionController.createSource(settings.get(), account, message);
    GroupContext.addRow(transaction, admitted.sessionKey(), source, message);
  }
}
