package dev.laneway.slack;

import static com.slack.api.methods.RequestFormBuilder.toForm;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.gson.JsonObject;
import com.slack.api.methods.Methods;
import com.slack.api.methods.request.chat.ChatPostEphemeralRequest;
import com.slack.api.model.block.LayoutBlock;
import com.slack.api.util.json.GsonFactory;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InteractionIds;
import dev.laneway.plugin.channel.InteractionOutlet;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Sends ephemeral replies through an interaction's {@code response_url}, which also works where the
 * bot cannot post. Without a valid URL it uses {@code chat.postEphemeral}.
 */
final class SlackInteractions implements InteractionOutlet {
  private static final Duration URL_LIFETIME = Duration.ofMinutes(30);
  private static final int MAX_USES_PER_URL = 5;
  private static final Mrkdwn MRKDWN = new Mrkdwn();

  private record ResponseUrl(String url, AtomicInteger useCount) {}

  private final SlackApiClient api;
  private final Cache<String, ResponseUrl> urlsByInteraction;

  SlackInteractions(SlackApiClient api, InstantSource clock) {
    this.api = api;
    this.urlsByInteraction =
        Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(URL_LIFETIME)
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
            .executor(Runnable::run)
            .build();
  }

  void recordResponseUrl(String messageId, @Nullable String url) {
    if (url != null && isInteraction(messageId)) {
      urlsByInteraction.asMap().putIfAbsent(messageId, new ResponseUrl(url, new AtomicInteger()));
    }
  }

  @Override
  public void sendPrivateReply(
      String interactionId, Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException {
    List<LayoutBlock> blocks = buttons.isEmpty() ? null : SlackButtons.createBlocks(chunk, buttons);
    ResponseUrl responseUrl = urlsByInteraction.getIfPresent(interactionId);
    if (responseUrl != null && responseUrl.useCount().get() < MAX_USES_PER_URL) {
      // The first reply to a press replaces the ephemeral message, and with it the used buttons.
      boolean replacesOriginal =
          responseUrl.useCount().getAndIncrement() == 0 && ButtonPress.isPressId(interactionId);
      try {
        api.postResponse(responseUrl.url(), createResponse(chunk, blocks, replacesOriginal));
        return;
      } catch (ChannelException e) {
        if (!(e.failure() instanceof Failure.Rejected)) {
          throw e;
        }
        urlsByInteraction.invalidate(interactionId);
      }
    }
    var request =
        ChatPostEphemeralRequest.builder()
            .channel(envelope.address().chat())
            .threadTs(envelope.address().thread())
            .user(InteractionIds.findSenderId(interactionId).orElseThrow())
            .text(MRKDWN.textOf(chunk))
            .blocks(blocks)
            .parse("none")
            .linkNames(false);
    api.callMethod(Methods.CHAT_POST_EPHEMERAL, toForm(request.build()));
  }

  private static JsonObject createResponse(
      Chunk chunk, @Nullable List<LayoutBlock> blocks, boolean replacesOriginal) {
    var response = new JsonObject();
    response.addProperty("response_type", "ephemeral");
    response.addProperty("replace_original", replacesOriginal);
    response.addProperty("text", MRKDWN.textOf(chunk));
    response.addProperty("unfurl_links", false);
    response.addProperty("unfurl_media", false);
    if (blocks != null) {
      response.add("blocks", GsonFactory.createSnakeCase().toJsonTree(blocks));
    }
    return response;
  }
}
