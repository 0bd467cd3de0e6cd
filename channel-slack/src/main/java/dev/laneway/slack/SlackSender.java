package dev.laneway.slack;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InteractionOutlet;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.support.markdown.Markdown;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sends messages to Slack. */
final class SlackSender implements Outlet {
  private static final Pattern TS = Pattern.compile("\\d+\\.\\d+");
  private static final Mrkdwn MRKDWN = new Mrkdwn();
  private static final int MAX_TEXT_BYTES = 4000;

  /** Shorter than the two minutes after which a thread status expires. */
  private static final Duration TYPING_INTERVAL = Duration.ofSeconds(60);

  private final Capabilities capabilities;
  private final SlackPosts posts;
  private final SlackStreams streams;
  private final SlackButtons buttons;
  private final SlackInteractions interactions;
  private final SlackFiles files;

  private final SlackTypingIndicator typingIndicator;

  SlackSender(
      SlackApiClient api,
      SlackFiles files,
      JoinedThreads threads,
      SlackTypingIndicator typingIndicator,
      SlackInteractions interactions,
      ChannelContext context) {
    // Slack's client intercepts a leading slash.
    Map<String, String> commandSpellings =
        context.commands().stream()
            .map(CommandInfo::name)
            .distinct()
            .collect(Collectors.toUnmodifiableMap(name -> name, name -> "!" + name));
    this.capabilities =
        new Capabilities(
            Set.of(Capability.values()),
            MAX_TEXT_BYTES,
            MAX_TEXT_BYTES,
            TYPING_INTERVAL,
            commandSpellings);
    this.posts = new SlackPosts(api, threads, context.time());
    this.streams = new SlackStreams(api, posts, threads, context.time());
    this.buttons = new SlackButtons(posts);
    this.interactions = interactions;
    this.files = files;
    this.typingIndicator = typingIndicator;
  }

  /**
   * Returns true if {@code messageId} is a Slack message timestamp; a slash command's id is not.
   */
  static boolean isMessageTs(String messageId) {
    return TS.matcher(messageId).matches();
  }

  @Override
  public Capabilities capabilities() {
    return capabilities;
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, MRKDWN, limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    return posts.postMessage(envelope, chunk, null);
  }

  @Override
  public String locate(Envelope envelope) throws ChannelException, InterruptedException {
    return posts.findMessage(envelope);
  }

  @Override
  public String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    Address destination = SlackPosts.resolveDestination(envelope);
    files.uploadFile(destination.chat(), destination.thread(), file);
    return "";
  }

  @Override
  public void edit(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    posts.updateMessage(address, messageId, chunk);
  }

  @Override
  public void delete(Address address, String messageId)
      throws ChannelException, InterruptedException {
    posts.deleteMessage(address, messageId);
  }

  @Override
  public Optional<Rate> editRate() {
    return Optional.of(SlackPosts.EDIT_RATE);
  }

  @Override
  public Optional<DraftOutlet> drafts() {
    return Optional.of(streams);
  }

  @Override
  public Optional<ButtonOutlet> buttons() {
    return Optional.of(buttons);
  }

  @Override
  public Optional<InteractionOutlet> interactions() {
    return Optional.of(interactions);
  }

  @Override
  public void typing(Address address, String messageId)
      throws ChannelException, InterruptedException {
    typingIndicator.startTyping(address, messageId);
  }

  @Override
  public void stopTyping(Address address, String messageId)
      throws ChannelException, InterruptedException {
    typingIndicator.stopTyping(address);
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction)
      throws ChannelException, InterruptedException {
    String emoji =
        switch (reaction) {
          case QUEUED -> "hourglass_flowing_sand";
          case STEERED -> "writing_hand";
        };
    typingIndicator.addReaction(address, messageId, emoji);
  }

  /** Slack allows several hundred posts per minute per workspace. */
  @Override
  public Rate accountRate() {
    return new Rate(50, Duration.ofMillis(150));
  }
}
