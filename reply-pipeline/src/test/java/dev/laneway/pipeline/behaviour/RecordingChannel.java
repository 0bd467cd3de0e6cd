package dev.laneway.pipeline.behaviour;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.RoomLayout;
import dev.laneway.plugin.channel.ThreadOpener;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.PlainDialect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A channel that accepts and records every call. */
final class RecordingChannel implements ChannelPlugin<RecordingChannel.Config>, Channel, Outlet {
  static final int PASTE_LIMIT = 1000;

  record Config() {}

  record SentMessage(Address address, String text) {}

  final List<SentMessage> sent = new ArrayList<>();
  final List<String> reactions = new ArrayList<>();
  final List<String> typing = new ArrayList<>();
  final Map<String, byte[]> files = new HashMap<>();
  Optional<Duration> debounce = Optional.empty();
  String configKey = "chat";
  boolean hasOutlet = true;
  Inbox inbox;
  Conversations conversations;
  Optional<ThreadOpener> threadOpener = Optional.empty();

  /** Must be set before the account connects. */
  Optional<ButtonOutlet> buttonOutlet = Optional.empty();

  @Override
  public String id() {
    return "chat";
  }

  @Override
  public String getConfigKey() {
    return configKey;
  }

  @Override
  public Class<Config> configType() {
    return Config.class;
  }

  @Override
  public RoomLayout roomLayout() {
    return new RoomLayout("guilds", "channels", true);
  }

  @Override
  public Optional<Duration> defaultDebounce() {
    return debounce;
  }

  @Override
  public Channel create(Config config, ChannelContext context) {
    inbox = context.inbox();
    conversations = context.conversations();
    return this;
  }

  @Override
  public void start() {}

  @Override
  public Optional<ThreadOpener> threadOpener() {
    return threadOpener;
  }

  @Override
  public Optional<Outlet> outlet() {
    return hasOutlet ? Optional.of(this) : Optional.empty();
  }

  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes) throws ChannelException {
    if (!files.containsKey(attachment.locator())) {
      throw new ChannelException(new Failure.Unavailable(), "no such file yet");
    }
    return files.get(attachment.locator());
  }

  @Override
  public void close() {}

  @Override
  public Capabilities capabilities() {
    return new Capabilities(
        Set.of(Capability.TYPING, Capability.REACTIONS), 4000, PASTE_LIMIT, Duration.ofSeconds(4));
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, new PlainDialect(), limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) {
    sent.add(new SentMessage(envelope.address(), chunk.plain()));
    return "sent" + sent.size();
  }

  @Override
  public Optional<ButtonOutlet> buttons() {
    return buttonOutlet;
  }

  @Override
  public void typing(Address address, String messageId) {
    typing.add(address.chat());
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction) {
    reactions.add(messageId + " " + reaction);
  }
}
