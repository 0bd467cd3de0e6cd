package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.plugin.config.Secret;
import dev.laneway.support.Json;
import dev.laneway.support.Signatures;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.Markup;
import dev.laneway.support.markdown.WhatsAppMarkup;
import dev.laneway.support.process.RpcException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends through the sidecar. A message's id is derived from its idempotency key, so WhatsApp's
 * clients display a repeated send once.
 */
final class WhatsAppWebOutlet implements Outlet {
  private static final Logger log = LoggerFactory.getLogger(WhatsAppWebOutlet.class);
  private static final Markup MARKUP = new WhatsAppMarkup();
  private static final Capabilities CAPABILITIES =
      new Capabilities(
          Set.of(Capability.TYPING, Capability.REACTIONS, Capability.FILES),
          4096,
          0,
          Duration.ofSeconds(8));
  private static final Duration RATE_LIMIT_DELAY = Duration.ofSeconds(5);
  private static final int MAX_INLINE_MEDIA_BYTES = 16_000_000;
  private static final int NOT_CONNECTED = -32000;

  private final ConnectionSupervisor supervisor;
  private final SidecarInstaller installer;
  private final MessageCache cache;

  WhatsAppWebOutlet(
      ConnectionSupervisor supervisor, SidecarInstaller installer, MessageCache cache) {
    this.supervisor = supervisor;
    this.installer = installer;
    this.cache = cache;
  }

  @Override
  public Capabilities capabilities() {
    return CAPABILITIES;
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, MARKUP, limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    // Unless linkPreview is null, Baileys fetches the first URL of the text.
    return sendContent(
        envelope,
        Json.MAPPER.createObjectNode().put("text", MARKUP.textOf(chunk)).putNull("linkPreview"));
  }

  @Override
  public String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    String mediaType = file.mediaType().split(";", -1)[0].strip();
    String field =
        switch (file.bytes().length > MAX_INLINE_MEDIA_BYTES ? "" : mediaType) {
          case "image/jpeg", "image/png" -> "image";
          case "video/mp4" -> "video";
          case "audio/ogg", "audio/mpeg", "audio/mp4", "audio/aac" -> "audio";
          default -> "document";
        };
    ObjectNode content = Json.MAPPER.createObjectNode().put("mimetype", mediaType);
    if (field.equals("document")) {
      content.put("fileName", file.name());
    } else if (mediaType.equals("audio/ogg")) {
      content.put("mimetype", "audio/ogg; codecs=opus").put("ptt", true);
    }
    Path uploadFile = null;
    try {
      uploadFile = installer.createUploadFile();
      content.putObject(field).put("url", Files.write(uploadFile, file.bytes()).toString());
      return sendContent(envelope, content);
    } catch (IOException e) {
      throw new ChannelException(
          new Failure.Unavailable(), "cannot write the upload file: " + e, e);
    } finally {
      if (uploadFile != null && !uploadFile.toFile().delete()) {
        log.warn("Cannot delete the upload file {}", uploadFile);
      }
    }
  }

  @Override
  public void typing(Address address, String messageId)
      throws ChannelException, InterruptedException {
    callSidecar(
        "sendPresence", Map.of("chat", parseChat(address).toString(), "presence", "composing"));
  }

  @Override
  public void stopTyping(Address address, String messageId)
      throws ChannelException, InterruptedException {
    callSidecar(
        "sendPresence", Map.of("chat", parseChat(address).toString(), "presence", "paused"));
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction)
      throws ChannelException, InterruptedException {
    MessageKey key = MessageKey.fromMessageId(parseChat(address), messageId);
    sendContent(
        new Envelope(address, null, reaction + messageId, false),
        Json.MAPPER.valueToTree(
            Map.of("react", Map.of("text", reaction.emoji(), "key", key.toJson()))));
  }

  @Override
  public Rate chatRate(String chat) {
    return new Rate(10, Duration.ofSeconds(1));
  }

  /** WhatsApp publishes no limit, and bans accounts that send in bulk. */
  @Override
  public Rate accountRate() {
    return new Rate(20, Duration.ofMillis(250));
  }

  private String sendContent(Envelope envelope, JsonNode content)
      throws ChannelException, InterruptedException {
    Jid chat = parseChat(envelope.address());
    String id = deriveMessageId(chat, envelope.idempotencyKey());
    Map<String, Object> params =
        new HashMap<>(Map.of("chat", chat.toString(), "id", id, "content", content));
    cache.findExpiration(chat).ifPresent(seconds -> params.put("expiration", seconds));
    if (envelope.replyTo() != null) {
      MessageKey key = MessageKey.fromMessageId(chat, envelope.replyTo());
      // A reply embeds the quoted content. A client that has the original finds it by its key.
      Object message =
          cache
              .findReceived(key)
              .<Object>map(MessageContent::unwrapMessage)
              .orElse(Map.of("conversation", "…"));
      params.put("quoted", Map.of("key", key.toJson(), "message", message));
    }
    cache.putSent(chat, id, callSidecar("sendMessage", params).path("message"));
    return id;
  }

  /** Returns an id in the format of WhatsApp Web's own: {@code 3EB0} and 18 hexadecimal digits. */
  private static String deriveMessageId(Jid chat, String idempotencyKey) {
    String hash =
        Signatures.hmacSha256(
            new Secret(chat.toString()), idempotencyKey.getBytes(StandardCharsets.UTF_8));
    return "3EB0" + hash.substring(0, 18).toUpperCase(Locale.ROOT);
  }

  private static Jid parseChat(Address address) throws ChannelException {
    Jid chat = Jid.parse(address.chat());
    if (!chat.isUser() && !chat.isGroup()) {
      throw new ChannelException(
          new Failure.Rejected(),
          "\"%s\" is not a phone number, a LID or a group id".formatted(address.chat()));
    }
    return chat;
  }

  private JsonNode callSidecar(String method, Map<String, ?> params)
      throws ChannelException, InterruptedException {
    try {
      return supervisor.awaitSidecar().callMethod(method, params);
    } catch (IOException e) {
      Failure failure =
          e instanceof RpcException error ? classifyError(error.code()) : new Failure.Uncertain();
      throw new ChannelException(failure, method + " failed: " + e.getMessage(), e);
    }
  }

  /** 408 is a timeout, 428 a closed connection, and 440 a replaced one. */
  private static Failure classifyError(int code) {
    return switch (code) {
      case NOT_CONNECTED -> new Failure.Unavailable();
      case 429 -> new Failure.RateLimited(RATE_LIMIT_DELAY, true);
      case 408, 428, 440 -> new Failure.Uncertain();
      default -> code >= 400 && code < 500 ? new Failure.Rejected() : new Failure.Uncertain();
    };
  }
}
