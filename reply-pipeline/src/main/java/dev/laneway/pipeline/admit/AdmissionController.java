package dev.laneway.pipeline.admit;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.session.QuoteFormatter;
import dev.laneway.pipeline.session.TokenQuota;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.queue.Timers;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.MessageSource.AccessAttribute;
import dev.laneway.store.model.Role;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the admission checks on an inbound message: access rules, bot loop limit, size limits and
 * rate limit.
 */
public final class AdmissionController {

  private static final int MAX_KEY_LENGTH = 512;
  private static final Pattern ESCAPED_CHARACTERS =
      Pattern.compile("[\\x00\\p{Cs}\\x{FDD0}\\x{10FFFF}]");

  /** The result of the access rules. */
  public sealed interface Decision {
    /** The message with its session key, and its rejection if a rule failed. */
    record Decided(AdmittedMessage admitted, Optional<Rejection> rejection) implements Decision {}

    /** The result depends on {@link MentionMatcher}. Nothing was changed. */
    record NeedsMentionResult() implements Decision {}

    /** An allowed sender's group chat message that lacks only the required mention. */
    record Unaddressed(AdmittedMessage admitted, Rejection rejection) implements Decision {}
  }

  /**
   * The period in which a sender's next message needs no mention.
   *
   * @param albumOnly true after a possible comment, which only a forward or an album continues
   */
  private record Continuation(long deadline, boolean albumOnly) {}

  private final Supplier<PipelineSettings> settings;
  private final PairingService pairing;
  private final MessageAggregator aggregator;
  private final InboundRateLimiter rateLimiter;
  private final Timers timers;

  /**
   * By sender, the deadline for the next fragment of a paste or album. Later fragments do not
   * repeat the mention.
   */
  private final Map<List<?>, Continuation> continuations = new HashMap<>();

  public AdmissionController(
      Supplier<PipelineSettings> settings,
      PairingService pairing,
      MessageAggregator aggregator,
      TransactionLoop loop) {
    this.settings = settings;
    this.pairing = pairing;
    this.aggregator = aggregator;
    this.rateLimiter = new InboundRateLimiter(loop.timers());
    this.timers = loop.timers();
  }

  /**
   * Prefetches the rows that decide whether {@code message} may run, and returns it with its
   * session key, which is wrong for a migrated chat. Empty if a key is too long to store.
   */
  public Optional<AdmittedMessage> prefetch(
      Transaction transaction, ConnectedAccount connected, InboundMessage message) {
    PipelineSettings currentSettings = settings.get();
    AccountId account = connected.id();
    Conversation conversation = message.conversation();
    MessageSource source = createSource(currentSettings, account, message);
    if (conversation instanceof Conversation.Room group) {
      ChatMigrations.prefetchOriginalChat(transaction.tables(), account, group.id());
    } else if (conversation instanceof Conversation.Direct
        && connected.config().dmPolicy() == AccountConfig.DmPolicy.PAIRING) {
      transaction.tables().pairing().prefetchPaired(account, source.senderId());
    }
    TokenQuota.prefetchUsage(transaction, source, currentSettings.limits());
    String sessionKey =
        SessionKeys.forMessage(currentSettings, account, conversation, message.sender().id());
    return Optional.of(new AdmittedMessage(sessionKey, source, MessageContent.of(message.text())))
        .filter(admitted -> !hasOversizedKey(admitted));
  }

  public Decision checkAccess(
      Transaction transaction,
      ConnectedAccount connected,
      InboundMessage message,
      boolean isCommand,
      MentionResult mention) {
    PipelineSettings currentSettings = settings.get();
    AccountId account = connected.id();
    AccessRules rules = new AccessRules(connected);
    Conversation conversation = message.conversation();
    AccessRules.GroupRules groupRules = null;
    if (conversation instanceof Conversation.Room group) {
      String originalId = ChatMigrations.getOriginalChat(transaction.tables(), account, group.id());
      groupRules = resolveGroupRules(rules, group.path(), group.id(), originalId);
      conversation = new Conversation.Room(group.kind(), originalId, group.branch(), group.path());
    }
    MessageSource source = createSource(currentSettings, account, message);
    String sessionKey =
        SessionKeys.forMessage(currentSettings, account, conversation, message.sender().id());
    Optional<StoredQuote> original =
        Optional.ofNullable(message.quote())
            .flatMap(quote -> StoredQuote.find(transaction.tables(), sessionKey, source, quote));
    AdmittedMessage admitted =
        new AdmittedMessage(
            sessionKey,
            source,
            createContent(message, original, groupRules, currentSettings.limits()));
    if (message.sender().kind() == Sender.Kind.BOT && !connected.config().allowBots()) {
      return new Decision.Decided(
          admitted,
          Rejection.withoutReply(
              "the sender is a bot", "Set " + rules.formatKey("allowBots") + " to true."));
    }
    return groupRules != null
        ? checkGroupMessage(transaction, groupRules, message, admitted, isCommand, mention)
        : new Decision.Decided(
            admitted, checkDirectMessage(transaction, connected, rules, message, admitted));
  }

  public Optional<Rejection> checkBotLoop(
      Transaction transaction, InboundMessage message, AdmittedMessage admitted) {
    return rateLimiter.checkBotLoop(
        transaction,
        admitted.source(),
        message.sender().kind() == Sender.Kind.BOT,
        settings.get().limits().botExchanges());
  }

  /** Counts {@code message} against its sender's rate limit. */
  public Optional<Rejection> checkRate(
      Transaction transaction,
      InboundMessage message,
      AdmittedMessage admitted,
      boolean isCommand) {
    var arrival =
        new SenderRate.Arrival(
            admitted.source(),
            message.sentAt(),
            admitted.content().album(),
            aggregator.getFragmentTimeoutMillis(admitted.source(), admitted.content()));
    return rateLimiter.checkMessageRate(
        transaction, arrival, isCommand, settings.get().limits().messagesPerMinute());
  }

  public static MessageSource createSource(
      PipelineSettings settings, AccountId account, InboundMessage message) {
    Sender sender = message.sender();
    String senderId = account.qualifySenderId(sender.id());
    Role role =
        sender.kind() == Sender.Kind.ADMIN
            ? Role.ADMIN
            : !account.isGateway() && settings.commands().isOwner(senderId)
                ? Role.OWNER
                : Role.MEMBER;
    return new MessageSource(
        account,
        message.address(),
        message.id(),
        senderId,
        sender.name(),
        role,
        message.conversation() instanceof Conversation.Room,
        collectAccessAttributes(message),
        message.conversation() instanceof Conversation.Named
                && (role == Role.ADMIN || account.isGateway())
            ? message.deliverTo()
            : null);
  }

  private static List<AccessAttribute> collectAccessAttributes(InboundMessage message) {
    if (message.conversation() instanceof Conversation.Named) {
      return List.of();
    }
    List<AccessAttribute> attributes = new ArrayList<>();
    attributes.add(new AccessAttribute(AccessAttribute.Kind.SENDER, message.sender().id()));
    message
        .sender()
        .aliases()
        .forEach(id -> attributes.add(new AccessAttribute(AccessAttribute.Kind.ALIAS, id)));
    message
        .sender()
        .roles()
        .forEach(id -> attributes.add(new AccessAttribute(AccessAttribute.Kind.ROLE, id)));
    if (message.conversation() instanceof Conversation.Room group) {
      group
          .path()
          .forEach(id -> attributes.add(new AccessAttribute(AccessAttribute.Kind.GROUP, id)));
    }
    return List.copyOf(attributes);
  }

  /**
   * Returns true if the current access rules admit the sender of a stored message. Platform roles
   * are those recorded with the message.
   *
   * @param source the stored source, updated with the sender's current gateway role
   */
  public static boolean isStillAuthorized(
      Transaction transaction, ConnectedAccount connected, MessageSource source) {
    if (source.accessAttributes().isEmpty()) {
      return true;
    }
    Sender sender =
        new Sender(
            source.getAttributeIds(AccessAttribute.Kind.SENDER).getFirst(),
            source.senderName(),
            Sender.Kind.PERSON,
            Set.copyOf(source.getAttributeIds(AccessAttribute.Kind.ROLE)),
            Set.copyOf(source.getAttributeIds(AccessAttribute.Kind.ALIAS)));
    if (!source.isGroup()) {
      return isAllowedInDirectChat(
          transaction, connected, new AccessRules(connected), sender, source);
    }
    AccessRules.GroupRules groupRules = resolveGroupRules(transaction, connected, source);
    return groupRules.checkGroup().isEmpty() && groupRules.checkSender(sender).isEmpty();
  }

  /** Returns true unless the group chat at {@code path} is disabled or unlisted. Thread-safe. */
  public static boolean isGroupAllowed(ConnectedAccount connected, List<String> path) {
    return new AccessRules(connected).new GroupRules(path, path.getFirst()).checkGroup().isEmpty();
  }

  /** Returns a test for whether a sender may write in the group chat of {@code source}. */
  public static Predicate<Sender> createSenderFilter(
      Transaction transaction, ConnectedAccount connected, MessageSource source) {
    AccessRules.GroupRules groupRules = resolveGroupRules(transaction, connected, source);
    return sender -> groupRules.checkSender(sender).isEmpty();
  }

  static AccessRules.GroupRules resolveGroupRules(
      Transaction transaction, ConnectedAccount connected, MessageSource source) {
    String chat = source.address().chat();
    return resolveGroupRules(
        new AccessRules(connected),
        source.getAttributeIds(AccessAttribute.Kind.GROUP),
        chat,
        ChatMigrations.getOriginalChat(transaction.tables(), source.account(), chat));
  }

  private static AccessRules.GroupRules resolveGroupRules(
      AccessRules rules, List<String> path, String id, String originalId) {
    return rules.new GroupRules(path, originalId.equals(id) ? path.getFirst() : originalId);
  }

  private static boolean isAllowedInDirectChat(
      Transaction transaction,
      ConnectedAccount connected,
      AccessRules rules,
      Sender sender,
      MessageSource source) {
    boolean listed = rules.isListed(connected.config().allowFrom(), sender);
    return switch (connected.config().dmPolicy()) {
      case OPEN -> true;
      case DISABLED -> false;
      case ALLOWLIST -> listed;
      case PAIRING ->
          listed
              || source.role().isOwner()
              || transaction.tables().pairing().isPaired(source.account(), source.senderId());
    };
  }

  private static MessageContent createContent(
      InboundMessage message,
      Optional<StoredQuote> original,
      AccessRules.@Nullable GroupRules groupRules,
      LimitsConfig limits) {
    List<Attachment.Remote> downloads =
        message.attachments().stream()
            .limit(limits.attachments())
            .filter(Attachment.Remote.class::isInstance)
            .map(Attachment.Remote.class::cast)
            .collect(Collectors.toCollection(ArrayList::new));
    InboundMessage.Quote quote = original.map(StoredQuote::quote).orElse(message.quote());
    List<StoredFile> originalFiles = original.map(StoredQuote::files).orElse(List.of());
    List<StoredFile> files = List.of();
    String formattedQuote = "";
    if (quote != null
        && !(quote.text().isBlank() && quote.attachments().isEmpty() && originalFiles.isEmpty())) {
      // Quoting must not bypass the allowlist.
      if (quote.ours() || groupRules == null || groupRules.checkSender(quote.sender()).isEmpty()) {
        int capacity = Math.max(0, limits.attachments() - message.attachments().size());
        quote.attachments().stream().limit(capacity).forEach(downloads::add);
        files = originalFiles.stream().limit(capacity).toList();
        formattedQuote = QuoteFormatter.formatReply(quote, limits.messageChars(), capacity);
      } else {
        formattedQuote = QuoteFormatter.OMITTED_REPLY;
      }
    }
    return new MessageContent(
        message.text(),
        formattedQuote,
        files,
        List.copyOf(downloads),
        requireNonNullElse(message.album(), ""));
  }

  private Decision checkGroupMessage(
      Transaction transaction,
      AccessRules.GroupRules groupRules,
      InboundMessage message,
      AdmittedMessage admitted,
      boolean isCommand,
      MentionResult mention) {
    List<?> senderKey = List.of(admitted.source().senderId(), admitted.source().toBatchingKey());
    continuations.values().removeIf(continuation -> continuation.deadline() < timers.now());
    Continuation previous = continuations.get(senderKey);
    boolean continues = previous != null && (!previous.albumOnly() || message.album() != null);
    Optional<Rejection> rejection =
        groupRules.checkGroup().or(() -> groupRules.checkSender(message.sender()));
    boolean isAllowed = rejection.isEmpty();
    if (isAllowed && !isCommand && !message.addressed() && !continues) {
      rejection = groupRules.checkMentionRequired();
      if (rejection.isPresent()
          && !settings.get().messages().groupChat().mentionPatterns().isEmpty()) {
        switch (mention) {
          case MentionResult.NotEvaluated() -> {
            return new Decision.NeedsMentionResult();
          }
          case MentionResult.Evaluated(boolean matched) ->
              rejection = matched ? Optional.empty() : rejection;
          case MentionResult.Failed(Rejection failure) -> rejection = Optional.of(failure);
        }
      }
    }
    if (previous != null) {
      transaction.onRollback(_ -> continuations.putIfAbsent(senderKey, previous));
    }
    long timeoutMillis =
        rejection.isPresent()
            ? 0
            : aggregator.getFragmentTimeoutMillis(admitted.source(), admitted.content());
    long commentMillis =
        rejection.isPresent() || isCommand
            ? 0
            : aggregator.getCommentTimeoutMillis(admitted.source());
    if (timeoutMillis > 0) {
      continuations.put(senderKey, new Continuation(timers.now() + timeoutMillis, false));
    } else if (commentMillis > 0) {
      continuations.put(senderKey, new Continuation(timers.now() + commentMillis, true));
    } else {
      continuations.remove(senderKey);
    }
    return isAllowed && rejection.isPresent()
        ? new Decision.Unaddressed(admitted, rejection.get())
        : new Decision.Decided(admitted, rejection);
  }

  private Optional<Rejection> checkDirectMessage(
      Transaction transaction,
      ConnectedAccount connected,
      AccessRules rules,
      InboundMessage message,
      AdmittedMessage admitted) {
    if (message.conversation() instanceof Conversation.Named
        || isAllowedInDirectChat(
            transaction, connected, rules, message.sender(), admitted.source())) {
      return Optional.empty();
    }
    return switch (connected.config().dmPolicy()) {
      case OPEN -> Optional.empty();
      case DISABLED ->
          Rejection.withoutReply(
              "direct messages are disabled",
              "Set " + rules.formatKey("dmPolicy") + " to \"pairing\".");
      case ALLOWLIST ->
          Rejection.withoutReply(
              "the sender is not on the allowlist",
              "Add \"" + message.sender().id() + "\" to " + rules.formatKey("allowFrom") + ".");
      case PAIRING ->
          checkSizeLimits(admitted)
              .map(rejection -> new Rejection(rejection.reason(), rejection.remediation(), ""))
              .or(() -> Optional.of(pairing.requestPairing(transaction, admitted)));
    };
  }

  /**
   * Returns true if {@code key} is too long for a database index. The store escapes each invalid
   * UTF-16 unit as 5 characters.
   */
  private static boolean isTooLong(String key) {
    return key.length() > MAX_KEY_LENGTH
        || ESCAPED_CHARACTERS.matcher(key).replaceAll("$0$0$0$0$0").length() > MAX_KEY_LENGTH;
  }

  public static boolean hasOversizedKey(AdmittedMessage admitted) {
    return isTooLong(admitted.sessionKey()) || isTooLong(admitted.source().id());
  }

  public Optional<Rejection> checkSizeLimits(AdmittedMessage admitted) {
    LimitsConfig limits = settings.get().limits();
    if (hasOversizedKey(admitted)) {
      return Rejection.withoutReply(
          "the session key or the message id is longer than " + MAX_KEY_LENGTH + " characters",
          "Use a shorter session key or message id.");
    }
    int length = admitted.content().text().length();
    if (length <= limits.messageChars()) {
      return Optional.empty();
    }
    String reason =
        "the message has %d characters, and the limit is %d"
            .formatted(length, limits.messageChars());
    return Optional.of(
        new Rejection(reason, "Raise limits.messageChars.", "Not read: " + reason + "."));
  }
}
