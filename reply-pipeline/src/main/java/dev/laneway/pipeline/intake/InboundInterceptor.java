package dev.laneway.pipeline.intake;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.admit.MentionResult;
import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.AttachmentProcessor;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.pipeline.api.settings.InterceptorChain.RejectedTextException;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.assemble.InlineFileInterceptor;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.plugin.spi.InterceptedText.Kind;
import dev.laneway.plugin.spi.MessageOrigin;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Passes inbound text through the interceptors before an inbox call stores it. The call is
 * suspended meanwhile, which keeps its chat's order.
 */
public final class InboundInterceptor {
  /** Replaces the text and sender name of a message that no interceptor has accepted. */
  private static final String WITHHELD_TEXT = "[withheld]";

  private final Supplier<PipelineSettings> settings;
  private final InboundProcessor inbound;
  private final CommandRegistry commands;
  private final RejectionRecorder rejections;
  private final AttachmentProcessor processor;
  private final Executor blockingExecutor;

  public InboundInterceptor(
      Supplier<PipelineSettings> settings,
      InboundProcessor inbound,
      CommandRegistry commands,
      RejectionRecorder rejections,
      AttachmentProcessor processor,
      Executor blockingExecutor) {
    this.processor = processor;
    this.settings = settings;
    this.inbound = inbound;
    this.commands = commands;
    this.rejections = rejections;
    this.blockingExecutor = blockingExecutor;
  }

  /** Computes the next task of a suspended call, off the writer thread. */
  @FunctionalInterface
  private interface Continuation<T> {
    InboxTask<T> computeTask() throws InterruptedException;
  }

  InboxTask.Result<Receipt> receiveMessage(
      Transaction transaction, ConnectedAccount account, InboundMessage message) {
    InterceptorChain chain = settings.get().interceptors();
    if (Stream.of(Kind.MESSAGE, Kind.QUOTE, Kind.ATTACHMENT, Kind.FILE_NAME, Kind.SENDER_NAME)
        .noneMatch(chain::interceptsKind)) {
      return createReceiveTask(account, message).run(transaction);
    }
    MessageSource source = AdmissionController.createSource(settings.get(), account.id(), message);
    if (!canBeStored(transaction, account, source)) {
      return createReceiveTask(account, withholdContent(message)).run(transaction);
    }
    int maxChars = settings.get().limits().messageChars();
    if (message.text().length() > maxChars) {
      return rejectMessage(
          transaction,
          account,
          message,
          new RejectedTextException(
              "the message has %d characters, and the limit is %d"
                  .formatted(message.text().length(), maxChars),
              "Raise limits.messageChars."));
    }
    return suspendCall(() -> {
      try {
        return createReceiveTask(account, interceptMessage(chain, message, source));
      } catch (RejectedTextException e) {
        return next -> rejectMessage(next, account, message, e);
      }
    });
  }

  /** Applies an edit with {@code applyEdit} unless an interceptor rejects {@code text}. */
  InboxTask.Result<CompletableFuture<Boolean>> receiveEdit(
      Transaction transaction,
      MessageKey key,
      String text,
      BiFunction<Transaction, String, CompletableFuture<Boolean>> applyEdit) {
    InterceptorChain chain = settings.get().interceptors();
    if (!chain.interceptsKind(Kind.EDIT)) {
      return new InboxTask.Done<>(applyEdit.apply(transaction, text));
    }
    Optional<StoredMessage> stored = transaction.tables().messages().find(key);
    var origin =
        new MessageOrigin(
            key.account().channel(),
            key.account().name(),
            key.chat(),
            stored.map(message -> message.source().senderId()).orElse(""));
    return suspendCall(() -> {
      try {
        String accepted = chain.interceptText(new InterceptedText(Kind.EDIT, text, origin));
        return next -> new InboxTask.Done<>(applyEdit.apply(next, accepted));
      } catch (RejectedTextException e) {
        return next -> {
          stored.ifPresent(message ->
              rejections.recordRejection(
                  next,
                  new AdmittedMessage(
                      message.sessionKey(),
                      message.source().withId(message.source().id() + "/edit"),
                      message.content()),
                  new Rejection(e.getReason(), e.getDetail(), "")));
          return new InboxTask.Done<>(completedFuture(false));
        };
      }
    });
  }

  /**
   * Returns false for a duplicate and for a sender without access. A pairing request stores its
   * first message.
   */
  private static boolean canBeStored(
      Transaction transaction, ConnectedAccount account, MessageSource source) {
    boolean canPair =
        !source.isGroup() && account.config().dmPolicy() == AccountConfig.DmPolicy.PAIRING;
    return transaction.tables().messages().find(MessageKey.of(source)).isEmpty()
        && (canPair || AdmissionController.isStillAuthorized(transaction, account, source));
  }

  private InboundMessage interceptMessage(
      InterceptorChain chain, InboundMessage message, MessageSource source)
      throws RejectedTextException, InterruptedException {
    String text =
        isButtonPress(message)
            ? message.text()
            : chain.interceptText(Kind.MESSAGE, message.text(), source);
    InboundMessage.Quote quote = message.quote();
    if (quote != null) {
      quote = chain.interceptQuote(Kind.QUOTE, quote, source.toOrigin());
    }
    return message
        .withContent(text, quote, interceptAttachments(chain, message, source))
        .withSender(chain.interceptSender(message.sender(), source.toOrigin()));
  }

  private List<Attachment> interceptAttachments(
      InterceptorChain chain, InboundMessage message, MessageSource source)
      throws RejectedTextException, InterruptedException {
    PipelineSettings current = settings.get();
    String agentId =
        message.conversation() instanceof Conversation.Named(String key)
            ? SessionKey.resolve(key, current.defaultAgent()).agentId()
            : current.defaultAgent();
    var files = new InlineFileInterceptor(chain, processor, agentId, source);
    List<Attachment> attachments = new ArrayList<>();
    for (Attachment attachment : message.attachments()) {
      switch (attachment) {
        case Attachment _ when attachments.size() >= current.limits().attachments() ->
            attachments.add(
                InlineFileInterceptor.createPlaceholder(
                    WITHHELD_TEXT, "it exceeds limits.attachments"));
        case Attachment.Inline(FileData file) -> attachments.addAll(files.interceptFile(file));
        case Attachment.Remote remote ->
            attachments.add(chain.interceptFileName(remote, source.toOrigin()));
      }
    }
    return attachments;
  }

  private InboxTask<Receipt> createReceiveTask(ConnectedAccount account, InboundMessage message) {
    return transaction ->
        inbound.receive(transaction, account, message, new MentionResult.NotEvaluated());
  }

  private InboxTask.Result<Receipt> rejectMessage(
      Transaction transaction,
      ConnectedAccount account,
      InboundMessage message,
      RejectedTextException cause) {
    var rejection =
        new Rejection(
            cause.getReason(),
            cause.getDetail(),
            "Not read: " + cause.getReason().replaceFirst("\\.$", "") + ".");
    return new InboxTask.Done<>(
        inbound.rejectIntercepted(
            transaction,
            account,
            withholdContent(message),
            commands.findMatch(message.text()).isPresent(),
            rejection));
  }

  /** The text of a button press is only the gateway's own button id. */
  private static boolean isButtonPress(InboundMessage message) {
    return ButtonPress.findButtonId(message).isPresent();
  }

  private InboundMessage withholdContent(InboundMessage message) {
    InboundMessage withheld =
        isButtonPress(message) ? message : message.withContent(WITHHELD_TEXT, null, List.of());
    return settings.get().interceptors().interceptsKind(Kind.SENDER_NAME)
        ? withheld.withSender(message.sender().withName(WITHHELD_TEXT))
        : withheld;
  }

  private <T> InboxTask.Result<T> suspendCall(Continuation<T> continuation) {
    return new InboxTask.Suspended<>(
        CompletableFuture.supplyAsync(
            () -> {
              try {
                return continuation.computeTask();
              } catch (InterruptedException _) {
                return _ -> new InboxTask.Deferred<>("the gateway is stopping");
              }
            },
            blockingExecutor));
  }
}
