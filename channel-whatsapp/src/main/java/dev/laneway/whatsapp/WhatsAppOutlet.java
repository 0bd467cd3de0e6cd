package dev.laneway.whatsapp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.support.Json;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.Markup;
import dev.laneway.support.markdown.WhatsAppMarkup;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Sends to WhatsApp, which supports neither edits nor idempotency keys. */
final class WhatsAppOutlet implements Outlet, ButtonOutlet {
  private static final Markup DIALECT = new WhatsAppMarkup();
  private static final Set<String> IMAGE_TYPES = Set.of("image/jpeg", "image/png");
  private static final int MAX_IMAGE_BYTES = 5_000_000;

  /** The typing indicator expires after 25 seconds. */
  private static final Capabilities CAPABILITIES =
      new Capabilities(
          Set.of(Capability.TYPING, Capability.REACTIONS, Capability.FILES),
          4096,
          0,
          Duration.ofSeconds(20));

  private final GraphApi api;

  WhatsAppOutlet(GraphApi api) {
    this.api = api;
  }

  @Override
  public Capabilities capabilities() {
    return CAPABILITIES;
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, DIALECT, limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    ObjectNode message = createReply(envelope, "text");
    message.putObject("text").put("body", DIALECT.textOf(chunk)).put("preview_url", false);
    return api.postMessage(message);
  }

  @Override
  public Optional<ButtonOutlet> buttons() {
    return Optional.of(this);
  }

  @Override
  public String sendButtons(Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException {
    ObjectNode message = createReply(envelope, "interactive");
    InteractiveMessages.writeContent(
        message.putObject("interactive"), DIALECT.textOf(chunk), buttons);
    return api.postMessage(message);
  }

  @Override
  public int getMaxButtonCount() {
    return InteractiveMessages.MAX_LIST_ROWS;
  }

  @Override
  public int getTextLimit() {
    return InteractiveMessages.MAX_BODY_LENGTH;
  }

  @Override
  public String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    if (IMAGE_TYPES.contains(file.mediaType()) && file.bytes().length <= MAX_IMAGE_BYTES) {
      ObjectNode message = createReply(envelope, "image");
      message.putObject("image").put("id", api.uploadMedia(file));
      return api.postMessage(message);
    }
    // text/plain is the only text type that WhatsApp accepts.
    boolean isText = file.mediaType().matches("text/.*|application/(json|xml|yaml).*");
    String id =
        api.uploadMedia(isText ? new FileData(file.name(), "text/plain", file.bytes()) : file);
    ObjectNode message = createReply(envelope, "document");
    message.putObject("document").put("id", id).put("filename", file.name());
    return api.postMessage(message);
  }

  /** The typing indicator is part of a read receipt, so this also marks the message as read. */
  @Override
  public void typing(Address address, String messageId)
      throws ChannelException, InterruptedException {
    ObjectNode readReceipt =
        Json.MAPPER.createObjectNode().put("status", "read").put("message_id", messageId);
    readReceipt.putObject("typing_indicator").put("type", "text");
    api.postMessage(readReceipt);
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction)
      throws ChannelException, InterruptedException {
    ObjectNode message = createMessage(address, "reaction");
    message.putObject("reaction").put("message_id", messageId).put("emoji", reaction.emoji());
    api.postMessage(message);
  }

  @Override
  public Rate chatRate(String chat) {
    return new Rate(40, Duration.ofSeconds(6));
  }

  @Override
  public Rate accountRate() {
    return new Rate(40, Duration.ofMillis(25));
  }

  private static ObjectNode createReply(Envelope envelope, String type) {
    ObjectNode message = createMessage(envelope.address(), type);
    if (envelope.replyTo() != null) {
      message.putObject("context").put("message_id", envelope.replyTo());
    }
    return message;
  }

  /** A phone number goes in {@code to}, and a business-scoped user id in {@code recipient}. */
  private static ObjectNode createMessage(Address address, String type) {
    return Json.MAPPER
        .createObjectNode()
        .put("recipient_type", "individual")
        .put(address.chat().matches("\\+?\\d+") ? "to" : "recipient", address.chat())
        .put("type", type);
  }
}
