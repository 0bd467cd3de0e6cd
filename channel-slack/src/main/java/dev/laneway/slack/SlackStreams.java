package dev.laneway.slack;

import static com.slack.api.methods.RequestFormBuilder.toForm;
import static java.util.Objects.requireNonNull;

import com.slack.api.methods.Methods;
import com.slack.api.methods.request.chat.ChatAppendStreamRequest;
import com.slack.api.methods.request.chat.ChatStartStreamRequest;
import com.slack.api.methods.request.chat.ChatStopStreamRequest;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.slack.SlackMessage.MessageMetadata;
import dev.laneway.slack.StreamProgress.StreamChunk;
import dev.laneway.support.CallBudget;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.FormBody;
import org.jspecify.annotations.Nullable;

/** Streams answers in threads with {@code chat.startStream}. Thread-safe. */
final class SlackStreams implements DraftOutlet {
  /** {@code chat.startStream} and {@code chat.stopStream} each allow 20 calls per minute. */
  private static final Rate START_RATE = new Rate(10, Duration.ofSeconds(6));

  /** {@code chat.appendStream} allows 100 calls per minute. */
  private static final Rate APPEND_RATE = new Rate(10, Duration.ofMillis(700));

  /** How long streams are not attempted after Slack has declined them for the app. */
  private static final Duration DECLINED_COOLDOWN = Duration.ofMinutes(10);

  private static final Set<String> APP_WIDE_ERROR_CODES =
      Set.of(
          "missing_scope",
          "unknown_method",
          "feature_disabled",
          "feature_not_enabled",
          "not_allowed");

  /** The stream was stopped by an earlier call, by a user or by Slack's timeout. */
  private static final Set<String> ALREADY_STOPPED_CODES =
      Set.of("message_not_in_streaming_state", "stopped_by_user");

  private final SlackApiClient api;
  private final SlackPosts posts;
  private final JoinedThreads threads;
  private final CallBudget startBudget;
  private final Cooldown startCooldown;

  /** The ts of each stream that this instance started and has not completed or deleted. */
  private final Set<String> openStreams = ConcurrentHashMap.newKeySet();

  /** Those of {@link #openStreams} that need no further {@code chat.stopStream} call. */
  private final Set<String> stoppedStreams = ConcurrentHashMap.newKeySet();

  private volatile @Nullable SlackBotIdentity identity;

  SlackStreams(SlackApiClient api, SlackPosts posts, JoinedThreads threads, Time time) {
    this.api = api;
    this.posts = posts;
    this.threads = threads;
    this.startBudget = new CallBudget(time, START_RATE);
    this.startCooldown = new Cooldown(time.steady());
  }

  /** A stream needs a thread, and in a channel also a recipient. */
  @Override
  public Optional<Draft> createDraft(DraftRequest request) {
    boolean supported =
        request.address().thread() != null
            && (request.senderId() != null || SlackMessageMapper.isDirect(request.address()));
    return supported && startCooldown.isExpired()
        ? Optional.of(new StreamDraft(request))
        : Optional.empty();
  }

  @Override
  public Rate getUpdateRate() {
    return APPEND_RATE;
  }

  @Override
  public void deleteDraft(Address address, String key, @Nullable String draftId)
      throws ChannelException, InterruptedException {
    for (String ts : draftId == null ? findOrphanedStreams(address) : List.of(draftId)) {
      try {
        if (!stoppedStreams.contains(ts)) {
          stopStream(address, ts, List.of(), null);
        }
      } catch (ChannelException e) {
        // Slack may refuse to delete an open stream, so only a permanent error is ignored.
        if (!(e.failure() instanceof Failure.Rejected
            || e.failure() instanceof Failure.MessageGone)) {
          throw e;
        }
      }
      posts.deleteMessage(address, ts);
      untrackStream(ts);
    }
  }

  private void untrackStream(String ts) {
    openStreams.remove(ts);
    stoppedStreams.remove(ts);
  }

  /** {@code chat.startStream} takes no metadata, so an unfinished stream is one that has none. */
  private List<String> findOrphanedStreams(Address address)
      throws ChannelException, InterruptedException {
    SlackBotIdentity bot = getIdentity();
    return posts.fetchIfPermitted(address).stream()
        .filter(message ->
            bot.isAuthorOf(message)
                && message.streamingState() != null
                && message.metadata() == null)
        .map(SlackMessage::ts)
        .filter(ts -> !openStreams.contains(ts))
        .toList();
  }

  private SlackBotIdentity getIdentity() throws ChannelException, InterruptedException {
    SlackBotIdentity bot = identity;
    if (bot == null) {
      bot = api.fetchIdentity().value();
      identity = bot;
    }
    return bot;
  }

  private String startStream(DraftRequest draft, List<StreamChunk> chunks)
      throws ChannelException, InterruptedException {
    if (!startBudget.tryAcquire()) {
      throw new ChannelException(
          new Failure.Unavailable(), "the budget for chat.startStream is exhausted");
    }
    var request =
        ChatStartStreamRequest.builder()
            .channel(draft.address().chat())
            .threadTs(draft.address().thread());
    if (!SlackMessageMapper.isDirect(draft.address())) {
      request.recipientUserId(draft.senderId()).recipientTeamId(getIdentity().teamId());
    }
    try {
      String ts =
          api.callMethod(
                  Methods.CHAT_START_STREAM,
                  addChunks(toForm(request.build()), chunks),
                  SlackPosts.PostResponse.class)
              .ts();
      openStreams.add(ts);
      threads.recordParticipation(draft.address(), JoinedThreads.Participation.WROTE);
      return ts;
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.RateLimited limited) {
        startCooldown.start(limited.retryAfter());
      } else if (APP_WIDE_ERROR_CODES.contains(SlackErrors.getErrorCode(e))) {
        startCooldown.start(DECLINED_COOLDOWN);
      }
      throw e;
    }
  }

  /** Returns false if the stream had already stopped, so that the arguments had no effect. */
  private boolean stopStream(
      Address address, String ts, List<StreamChunk> chunks, @Nullable MessageMetadata metadata)
      throws ChannelException, InterruptedException {
    var request =
        ChatStopStreamRequest.builder()
            .channel(address.chat())
            .ts(ts)
            .metadataAsString(metadata == null ? null : metadata.toJson());
    try {
      api.callMethod(Methods.CHAT_STOP_STREAM, addChunks(toForm(request.build()), chunks));
      return true;
    } catch (ChannelException e) {
      if (ALREADY_STOPPED_CODES.contains(SlackErrors.getErrorCode(e))) {
        return false;
      }
      throw e;
    }
  }

  /** The SDK's request classes have no {@code chunks} field. */
  private static FormBody.Builder addChunks(FormBody.Builder form, List<StreamChunk> chunks) {
    return chunks.isEmpty() ? form : form.add("chunks", SlackApiClient.GSON.toJson(chunks));
  }

  private final class StreamDraft implements Draft.Persistent {
    private final DraftRequest request;
    private StreamProgress progress = StreamProgress.EMPTY;
    private @Nullable String ts;

    StreamDraft(DraftRequest request) {
      this.request = request;
    }

    @Override
    public String update(DraftContent content) throws ChannelException, InterruptedException {
      StreamProgress.Delta delta = progress.advanceTo(content);
      if (ts == null) {
        ts = startStream(request, delta.chunks());
      } else if (!delta.chunks().isEmpty()) {
        var append = ChatAppendStreamRequest.builder().channel(request.address().chat()).ts(ts);
        api.callMethod(
            Methods.CHAT_APPEND_STREAM, addChunks(toForm(append.build()), delta.chunks()));
      }
      progress = delta.result();
      return ts;
    }

    @Override
    public String complete(Chunk chunk, @Nullable String markdown)
        throws ChannelException, InterruptedException {
      String streamTs = requireNonNull(ts, "complete() was called before update()");
      MessageMetadata metadata = MessageMetadata.ofKey(request.key());
      Optional<List<StreamChunk>> remainder =
          Optional.ofNullable(markdown).flatMap(progress::findRemainder);
      boolean stopped =
          stopStream(request.address(), streamTs, remainder.orElse(List.of()), metadata);
      stoppedStreams.add(streamTs);
      if (!stopped || remainder.isEmpty()) {
        posts.replaceMessage(request.address(), streamTs, chunk, metadata);
      }
      untrackStream(streamTs);
      return streamTs;
    }
  }
}
