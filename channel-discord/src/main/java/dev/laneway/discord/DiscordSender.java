package dev.laneway.discord;

import static dev.laneway.discord.DiscordPosts.createPayload;
import static dev.laneway.discord.DiscordPosts.getChannelId;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InteractionOutlet;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.support.PlatformHttp;
import dev.laneway.support.markdown.Markdown;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.dv8tion.jda.api.entities.Message;
import net.dv8tion.jda.api.requests.Route;
import net.dv8tion.jda.api.requests.Route.CompiledRoute;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.RequestBody;

/** Sends messages to Discord. */
final class DiscordSender implements Outlet {
  private static final Capabilities CAPABILITIES =
      new Capabilities(
          Set.of(Capability.values()), Message.MAX_CONTENT_LENGTH, 0, Duration.ofSeconds(8));

  private final DiscordRestClient rest;
  private final DiscordMarkup markup = new DiscordMarkup();

  private final DiscordPosts posts;
  private final DiscordInteractions interactions;

  DiscordSender(DiscordRestClient rest, DiscordInteractions interactions) {
    this.rest = rest;
    this.posts = new DiscordPosts(rest);
    this.interactions = interactions;
  }

  @Override
  public Optional<ButtonOutlet> buttons() {
    return Optional.of(new DiscordButtons(posts));
  }

  @Override
  public Optional<InteractionOutlet> interactions() {
    return Optional.of(interactions);
  }

  @Override
  public Capabilities capabilities() {
    return CAPABILITIES;
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, markup, limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    return posts.createMessage(envelope, createPayload(chunk));
  }

  @Override
  public String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    ObjectNode message = createPayload("");
    message.putArray("attachments").addObject().put("id", 0).put("filename", file.name());
    RequestBody content = RequestBody.create(file.bytes(), MediaType.parse(file.mediaType()));
    return posts.createMessage(
        envelope,
        message,
        payload ->
            new MultipartBody.Builder()
                .setType(MultipartBody.FORM)
                .addFormDataPart("payload_json", null, PlatformHttp.json(payload))
                .addFormDataPart("files[0]", file.name(), content)
                .build());
  }

  /**
   * Sends a placeholder with the same nonce. Discord returns the existing message if the nonce was
   * used, and otherwise creates the placeholder, which the caller deletes.
   */
  @Override
  public String locate(Envelope envelope) throws ChannelException, InterruptedException {
    return posts.createMessage(envelope, createPayload("…"));
  }

  @Override
  public void edit(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    posts.editMessage(address, messageId, createPayload(chunk));
  }

  @Override
  public void delete(Address address, String messageId)
      throws ChannelException, InterruptedException {
    callIgnoringMissingMessage(
        Route.Messages.DELETE_MESSAGE.compile(getChannelId(address), messageId));
  }

  @Override
  public void typing(Address address, String messageId)
      throws ChannelException, InterruptedException {
    rest.callRoute(Route.Channels.SEND_TYPING.compile(getChannelId(address)));
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction)
      throws ChannelException, InterruptedException {
    if (DiscordPosts.isMessageId(messageId)) {
      // A thread has the id of the message on which it was opened, which is in the parent channel.
      String channelId =
          messageId.equals(address.thread()) ? address.chat() : getChannelId(address);
      callIgnoringMissingMessage(
          Route.Messages.ADD_REACTION.compile(channelId, messageId, reaction.emoji(), "@me"));
    }
  }

  @Override
  public Rate chatRate(String chat) {
    return new Rate(5, Duration.ofSeconds(1));
  }

  /** Stays below Discord's global limit of 50 requests per second, which history requests share. */
  @Override
  public Rate accountRate() {
    return new Rate(10, Duration.ofMillis(25));
  }

  private void callIgnoringMissingMessage(CompiledRoute route)
      throws ChannelException, InterruptedException {
    try {
      rest.callRoute(route);
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.MessageGone)) {
        throw e;
      }
    }
  }
}
