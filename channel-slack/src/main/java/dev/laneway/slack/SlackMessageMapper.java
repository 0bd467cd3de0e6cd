package dev.laneway.slack;

import static java.util.Objects.requireNonNullElse;

import com.slack.api.app_backend.interactive_components.payload.BlockActionPayload;
import com.slack.api.app_backend.slash_commands.payload.SlashCommandPayload;
import com.slack.api.model.Message;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.InboundMessage.Quote;
import dev.laneway.plugin.channel.InteractionIds;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.support.intake.PlatformTimestamps;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Maps Slack messages to {@link InboundMessage}, fetching user names and thread roots with a short
 * timeout.
 */
final class SlackMessageMapper {
  private static final Logger log = LoggerFactory.getLogger(SlackMessageMapper.class);

  /** Slack requires an acknowledgement within three seconds. */
  private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(1);

  private static final int MAX_MENTION_LOOKUPS = 3;
  private static final int MAX_AUTHOR_LOOKUPS = 8;

  private final SlackBotIdentity bot;
  private final JoinedThreads threads;
  private final boolean requireExplicitMention;
  private final SlackTextParser textParser;
  private final UserNameCache userNames;
  private final SlackHistory history;

  SlackMessageMapper(
      SlackBotIdentity bot,
      SlackApiClient api,
      JoinedThreads threads,
      SlackConfig config,
      ChannelContext context) {
    SlackApiClient lookupClient = api.withTimeout(LOOKUP_TIMEOUT);
    this.bot = bot;
    this.threads = threads;
    this.requireExplicitMention = config.thread().requireExplicitMention();
    this.textParser = new SlackTextParser(context.commands());
    this.userNames = new UserNameCache(lookupClient, context.time().steady());
    this.history = new SlackHistory(lookupClient);
  }

  /**
   * Maps {@code message}. A mention arrives as both {@code message} and {@code app_mention}, in
   * either order; both map to the same result and id, so the inbox deduplicates them.
   */
  InboundMessage toInboundMessage(String chat, SlackMessage message) throws InterruptedException {
    Address address = new Address(chat, message.getThreadRootTs());
    boolean addressed = isAddressed(address, message);
    return new InboundMessage(
        message.ts(),
        address,
        toConversation(address),
        resolveSender(message),
        parseText(message),
        addressed,
        resolveQuote(address, message, addressed),
        toAttachments(message.files()),
        null,
        PlatformTimestamps.parseEpochSeconds(message.ts()));
  }

  InboundMessage toInboundCommand(SlashCommandPayload command) throws InterruptedException {
    return toAction(
        getInteractionId(command),
        Address.of(command.getChannelId()),
        command.getUserId(),
        textParser.parseSlashCommandText(
            requireNonNullElse(command.getText(), ""), this::getCachedName));
  }

  static String getInteractionId(SlashCommandPayload command) {
    return InteractionIds.formatId(command.getUserId(), command.getTriggerId());
  }

  /** Maps a user's action that has no Slack message, such as a click on Slack's Stop button. */
  InboundMessage toAction(String id, Address address, String userId, String text)
      throws InterruptedException {
    return InboundMessage.text(
        id, address, toConversation(address), resolvePerson(userId), text, true);
  }

  /** Maps a press. Only a press on an ephemeral message is an interaction with a private reply. */
  InboundMessage toInboundPress(BlockActionPayload press) throws InterruptedException {
    String userId = press.getUser().getId();
    Message message = press.getMessage();
    String thread =
        message == null || message.getTs().equals(message.getThreadTs())
            ? null
            : message.getThreadTs();
    var address = new Address(press.getChannel().getId(), thread);
    return new ButtonPress(
            press.getContainer().isEphemeral()
                ? InteractionIds.formatId(userId, press.getTriggerId())
                : press.getTriggerId(),
            address,
            toConversation(address),
            resolvePerson(userId),
            press.getActions().getFirst().getValue())
        .toMessage();
  }

  private Sender resolvePerson(String userId) throws InterruptedException {
    return Sender.person(userId, userNames.resolveName(userId));
  }

  String parseText(SlackMessage message) throws InterruptedException {
    List<String> mentionedUserIds =
        SlackTextParser.findMentionedUsers(message.getTextOrEmpty()).stream()
            .filter(userId -> !userId.equals(bot.userId()))
            .limit(MAX_MENTION_LOOKUPS)
            .toList();
    for (String userId : mentionedUserIds) {
      userNames.resolveName(userId);
    }
    String text =
        textParser.parseMessageText(message.getTextOrEmpty(), bot.userId(), this::getCachedName);
    String extra = SlackTextParser.decodeMarkup(message.formatExtraContent(), this::getCachedName);
    // The label keeps attached content from being parsed as a command.
    return extra.isEmpty() ? text : (text + "\n[Attached content]\n" + extra).strip();
  }

  /** Fetches the root and the latest {@code limit} replies that precede {@code message}. */
  ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    Address address = message.address();
    List<SlackMessage> earlier =
        history.fetchLatestMessages(address.chat(), address.thread()).stream()
            .filter(post -> post.isUserMessage() && SlackHistory.isAfter(message.id(), post.ts()))
            .toList();
    for (String user :
        earlier.reversed().stream()
            .map(SlackMessage::user)
            .filter(Objects::nonNull)
            .filter(id -> !id.equals(bot.userId()) && getCachedName(id).equals(id))
            .distinct()
            .limit(MAX_AUTHOR_LOOKUPS)
            .toList()) {
      userNames.resolveName(user);
    }
    List<SlackMessage> replies =
        earlier.stream().filter(post -> !post.ts().equals(address.thread())).toList();
    return new ThreadHistory(
        Optional.empty(),
        earlier.stream()
            .filter(post -> post.ts().equals(address.thread()))
            .findFirst()
            .map(this::toPost),
        replies.stream().skip(Math.max(0, replies.size() - limit)).map(this::toPost).toList());
  }

  private ThreadHistory.Post toPost(SlackMessage message) {
    return new ThreadHistory.Post(
        message.ts(),
        PlatformTimestamps.parseEpochSeconds(message.ts()),
        toQuote(message, toSender(message)));
  }

  private Quote toQuote(SlackMessage message, Sender sender) {
    String markup = SlackBlocks.joinLines(Stream.of(message.text(), message.formatExtraContent()));
    return new Quote(
        sender,
        bot.isAuthorOf(message),
        SlackTextParser.decodeMarkup(markup, this::getCachedName),
        InboundMessage.filterRemote(toAttachments(message.files())));
  }

  private static List<Attachment> toAttachments(@Nullable List<SlackMessage.SharedFile> files) {
    return files == null ? List.of() : files.stream().map(SlackFiles::toAttachment).toList();
  }

  private boolean isAddressed(Address address, SlackMessage message) {
    if (isDirect(address)
        || SlackTextParser.findMentionedUsers(message.getTextOrEmpty()).contains(bot.userId())
        || textParser.isBangCommand(message.getTextOrEmpty())) {
      return true;
    }
    return !requireExplicitMention
        && (bot.userId().equals(message.parentUserId())
            || threads.findParticipation(address).isPresent());
  }

  static boolean isDirect(Address address) {
    return address.chat().startsWith("D");
  }

  static String toBranch(String threadTs) {
    return "thread:" + threadTs;
  }

  private static Conversation toConversation(Address address) {
    String branch = address.thread() == null ? null : toBranch(address.thread());
    return isDirect(address)
        ? new Conversation.Direct(branch)
        : new Conversation.Room("channel", address.chat(), branch, List.of(address.chat()));
  }

  private Sender resolveSender(SlackMessage message) throws InterruptedException {
    if (message.user() != null && !bot.isAuthorOf(message)) {
      userNames.resolveName(message.getAuthorId());
    }
    return toSender(message);
  }

  private Sender toSender(SlackMessage message) {
    String id = message.getAuthorId();
    String name =
        message.user() == null || bot.isAuthorOf(message)
            ? requireNonNullElse(message.username(), getCachedName(id))
            : getCachedName(id);
    boolean isHuman = message.botId() == null && !id.equals("USLACKBOT") && !id.equals("USLACK");
    return new Sender(id, name, isHuman ? Sender.Kind.PERSON : Sender.Kind.BOT, Set.of());
  }

  private String getCachedName(String userId) {
    return userId.equals(bot.userId())
        ? requireNonNullElse(bot.user(), userId)
        : userNames.getCachedName(userId);
  }

  /**
   * Returns a forwarded message, or else the thread root if the thread's session does not contain
   * it yet.
   */
  private @Nullable Quote resolveQuote(Address address, SlackMessage message, boolean addressed)
      throws InterruptedException {
    for (var forward :
        requireNonNullElse(message.attachments(), List.<SlackMessage.MessageAttachment>of())) {
      if (forward.isShare()) {
        String author = requireNonNullElse(forward.authorId(), "");
        return new Quote(
            Sender.person(author, requireNonNullElse(forward.authorName(), author)),
            author.equals(bot.userId()),
            SlackTextParser.decodeMarkup(forward.formatContent(), this::getCachedName),
            InboundMessage.filterRemote(toAttachments(forward.files())));
      }
    }
    if (address.thread() == null
        || !addressed
        || threads
            .findParticipation(address)
            .equals(Optional.of(JoinedThreads.Participation.ASKED))) {
      return null;
    }
    try {
      SlackMessage root = history.fetchThreadRoot(address.chat(), address.thread()).orElse(null);
      return root == null ? null : toQuote(root, resolveSender(root));
    } catch (ChannelException e) {
      log.debug("Could not fetch the thread root of {}: {}", address, e.getMessage());
      return null;
    }
  }
}
