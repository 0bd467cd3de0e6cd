package dev.laneway.slack;

import static com.slack.api.methods.RequestFormBuilder.toForm;

import com.slack.api.methods.Methods;
import com.slack.api.methods.request.chat.ChatDeleteRequest;
import com.slack.api.methods.request.chat.ChatPostMessageRequest;
import com.slack.api.methods.request.chat.ChatUpdateRequest;
import com.slack.api.model.block.LayoutBlock;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.slack.SlackMessage.MessageMetadata;
import dev.laneway.support.CallBudget;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts, finds, updates and deletes the bot's messages. */
final class SlackPosts {
  /**
   * The outbox's share of {@code chat.update}, which allows 50 calls per minute for the workspace:
   * at most 38 in any minute.
   */
  static final Rate EDIT_RATE = new Rate(8, Duration.ofSeconds(2));

  /** The share of {@link #replaceMessage}: at most 12 in any minute. */
  private static final Rate REPLACEMENT_RATE = new Rate(6, Duration.ofSeconds(10));

  private static final Logger log = LoggerFactory.getLogger(SlackPosts.class);
  private static final Mrkdwn MRKDWN = new Mrkdwn();

  record PostResponse(String ts) {}

  private final SlackApiClient api;
  private final JoinedThreads threads;
  private final SlackHistory history;
  private final CallBudget replacementBudget;

  SlackPosts(SlackApiClient api, JoinedThreads threads, Time time) {
    this.api = api;
    this.threads = threads;
    this.history = new SlackHistory(api);
    this.replacementBudget = new CallBudget(time, REPLACEMENT_RATE);
  }

  /** Maps a reply to a thread under the quoted message, Slack's only form of reply. */
  static Address resolveDestination(Envelope envelope) {
    Address address = envelope.address();
    return address.thread() == null
            && envelope.replyTo() != null
            && SlackSender.isMessageTs(envelope.replyTo())
        ? new Address(address.chat(), envelope.replyTo())
        : address;
  }

  /** Posts {@code chunk} unless an earlier attempt did, and returns its ts. */
  String postMessage(Envelope envelope, Chunk chunk, @Nullable List<LayoutBlock> blocks)
      throws ChannelException, InterruptedException {
    Address destination = resolveDestination(envelope);
    String ts = envelope.repeat() ? findMessage(envelope) : "";
    if (ts.isEmpty()) {
      var request =
          ChatPostMessageRequest.builder()
              .channel(destination.chat())
              .threadTs(destination.thread())
              .text(MRKDWN.textOf(chunk))
              .blocks(blocks)
              .mrkdwn(chunk.formatted() != null)
              .parse("none")
              .linkNames(false)
              .unfurlLinks(false)
              .unfurlMedia(false)
              .metadataAsString(MessageMetadata.ofKey(envelope.idempotencyKey()).toJson());
      ts =
          api.callMethod(Methods.CHAT_POST_MESSAGE, toForm(request.build()), PostResponse.class)
              .ts();
    }
    threads.recordParticipation(destination, JoinedThreads.Participation.WROTE);
    return ts;
  }

  /** Returns the ts of the message with the key of {@code envelope}, or an empty string. */
  String findMessage(Envelope envelope) throws ChannelException, InterruptedException {
    MessageMetadata metadata = MessageMetadata.ofKey(envelope.idempotencyKey());
    return fetchIfPermitted(resolveDestination(envelope)).stream()
        .filter(message -> metadata.equals(message.metadata()))
        .map(SlackMessage::ts)
        .findFirst()
        .orElse("");
  }

  /** Returns the latest messages at {@code address}, or none if the bot may not read them. */
  List<SlackMessage> fetchIfPermitted(Address address)
      throws ChannelException, InterruptedException {
    try {
      return history.fetchLatestMessages(address.chat(), address.thread());
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.Rejected)) {
        throw e;
      }
      log.warn(
          "Cannot search the history of {} for a previous attempt: {}",
          address.chat(),
          e.getMessage());
      return List.of();
    }
  }

  void updateMessage(Address address, String ts, Chunk chunk)
      throws ChannelException, InterruptedException {
    api.callMethod(Methods.CHAT_UPDATE, toForm(createUpdate(address, ts, chunk).build()));
  }

  /**
   * Replaces a message's text and blocks with {@code chunk}, outside the outbox's {@link
   * #EDIT_RATE}.
   *
   * @param metadata null to keep the message's metadata
   * @throws ChannelException with {@link Failure.Unavailable} if {@code chat.update} is rate
   *     limited
   */
  void replaceMessage(Address address, String ts, Chunk chunk, @Nullable MessageMetadata metadata)
      throws ChannelException, InterruptedException {
    if (!replacementBudget.tryAcquire()) {
      throw new ChannelException(
          new Failure.Unavailable(), "the budget for chat.update is exhausted");
    }
    var request =
        createUpdate(address, ts, chunk)
            .blocks(List.of())
            .metadataAsString(metadata == null ? null : metadata.toJson());
    try {
      api.callMethod(Methods.CHAT_UPDATE, toForm(request.build()));
    } catch (ChannelException e) {
      // RateLimited would pause the chat's posts, which have their own limit.
      throw e.failure() instanceof Failure.RateLimited
          ? new ChannelException(new Failure.Unavailable(), e.getMessage(), e)
          : e;
    }
  }

  private static ChatUpdateRequest.ChatUpdateRequestBuilder createUpdate(
      Address address, String ts, Chunk chunk) {
    return ChatUpdateRequest.builder()
        .channel(address.chat())
        .ts(ts)
        .text(MRKDWN.textOf(chunk))
        .parse("none")
        .linkNames(false);
  }

  void deleteMessage(Address address, String ts) throws ChannelException, InterruptedException {
    var request = ChatDeleteRequest.builder().channel(address.chat()).ts(ts);
    try {
      api.callMethod(Methods.CHAT_DELETE, toForm(request.build()));
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.MessageGone)) {
        throw e;
      }
    }
  }
}
