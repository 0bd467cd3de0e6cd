package dev.laneway.signal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.support.markdown.Markdown;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sends to Signal. Edits are not offered: the limit of ten per message is too low for previews. */
final class SignalOutlet implements Outlet {
  private static final int MAX_TEXT_BYTES = 2000;
  private static final Capabilities CAPABILITIES =
      new Capabilities(
          Set.of(Capability.TYPING, Capability.REACTIONS, Capability.FILES),
          MAX_TEXT_BYTES,
          0,
          Duration.ofSeconds(10));
  private static final Pattern MEDIA_TYPE = Pattern.compile("[\\w.+-]+/[\\w.+-]+");

  private final SignalCliClient client;
  private final SignalDialect dialect = new SignalDialect();

  private final UpstreamMonitor upstream;

  SignalOutlet(SignalCliClient client, UpstreamMonitor upstream) {
    this.upstream = upstream;
    this.client = client;
  }

  @Override
  public Capabilities capabilities() {
    return CAPABILITIES;
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, dialect, limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    return sendContent(envelope, SignalDialect.toSendParams(chunk));
  }

  /**
   * Sends the file inline as a data URI, so the daemon needs no access to the gateway's file
   * system.
   */
  @Override
  public String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    Matcher typeMatcher = MEDIA_TYPE.matcher(file.mediaType());
    String uri =
        "data:%s;filename=%s;base64,%s"
            .formatted(
                typeMatcher.lookingAt() ? typeMatcher.group() : "application/octet-stream",
                URLEncoder.encode(file.name(), StandardCharsets.UTF_8).replace("+", "%20"),
                Base64.getEncoder().encodeToString(file.bytes()));
    return sendContent(envelope, Map.of("attachments", List.of(uri)));
  }

  private String sendContent(Envelope envelope, Map<String, Object> content)
      throws ChannelException, InterruptedException {
    Map<String, Object> params = new HashMap<>(content);
    Optional.ofNullable(envelope.replyTo())
        .flatMap(MessageId::parse)
        .ifPresent(quoted ->
            params.putAll(
                Map.of("quoteAuthor", quoted.author(), "quoteTimestamp", quoted.timestamp())));
    upstream.requireReachable();
    try {
      return callWithRecipient("send", envelope.address(), params).path("timestamp").asText();
    } catch (ChannelException e) {
      if (RpcResponses.isAttachmentError(e)) {
        // Nothing was sent. The cause is the file only if the upload server was reachable.
        throw new ChannelException(
            upstream.probeUpstream() ? new Failure.Rejected() : new Failure.Unavailable(),
            e.getMessage(),
            e);
      }
      if (e.failure() instanceof Failure.Uncertain) {
        upstream.scheduleProbe();
      }
      throw e;
    }
  }

  @Override
  public void typing(Address address, String messageId)
      throws ChannelException, InterruptedException {
    callWithRecipient("sendTyping", address, Map.of());
  }

  @Override
  public void stopTyping(Address address, String messageId)
      throws ChannelException, InterruptedException {
    callWithRecipient("sendTyping", address, Map.of("stop", true));
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction)
      throws ChannelException, InterruptedException {
    Optional<MessageId> target = MessageId.parse(messageId);
    if (target.isPresent()) {
      callWithRecipient(
          "sendReaction",
          address,
          Map.of(
              "emoji",
              reaction.emoji(),
              "targetAuthor",
              target.get().author(),
              "targetTimestamp",
              target.get().timestamp()));
    }
  }

  private JsonNode callWithRecipient(String method, Address address, Map<String, Object> params)
      throws ChannelException, InterruptedException {
    Map<String, Object> paramsWithRecipient = new HashMap<>(params);
    if (address.chat().startsWith(SignalEventHandler.GROUP_PREFIX)) {
      paramsWithRecipient.put(
          "groupId", address.chat().substring(SignalEventHandler.GROUP_PREFIX.length()));
    } else {
      paramsWithRecipient.put("recipient", List.of(address.chat()));
    }
    return client.callMethod(method, paramsWithRecipient);
  }
}
