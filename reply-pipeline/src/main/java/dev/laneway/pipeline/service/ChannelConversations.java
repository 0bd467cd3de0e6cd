package dev.laneway.pipeline.service;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.session.ButtonPrompt;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.SessionInfo;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.plugin.session.Stopped;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The view of {@link Conversations} for a channel that may access only its own sessions: those
 * whose key is {@code agent:<agent>:<channel>:...}.
 */
final class ChannelConversations implements Conversations {
  private final Conversations delegate;
  private final String channelId;
  private final Supplier<PipelineSettings> settings;

  ChannelConversations(
      Conversations delegate, String channelId, Supplier<PipelineSettings> settings) {
    this.delegate = delegate;
    this.channelId = channelId;
    this.settings = settings;
  }

  @Override
  public String canonicalKey(String sessionKey) {
    return delegate.canonicalKey(sessionKey);
  }

  @Override
  public CompletableFuture<Stopped> stop(String sessionKey, Requester requester) {
    return callIfOwned(sessionKey, () -> delegate.stop(sessionKey, requester));
  }

  @Override
  public CompletableFuture<Stopped> cancel(String sessionKey, long number, Requester requester) {
    return callIfOwned(sessionKey, () -> delegate.cancel(sessionKey, number, requester));
  }

  @Override
  public CompletableFuture<Stopped> cancel(
      String sessionKey, String messageId, Requester requester) {
    return callIfOwned(sessionKey, () -> delegate.cancel(sessionKey, messageId, requester));
  }

  @Override
  public CompletableFuture<SessionView> view(String sessionKey, String channel, int limit) {
    return callIfOwned(sessionKey, () -> delegate.view(sessionKey, channel, limit));
  }

  @Override
  public CompletableFuture<List<HistoryItem>> history(String sessionKey, long before, int limit) {
    return callIfOwned(sessionKey, () -> delegate.history(sessionKey, before, limit));
  }

  @Override
  public CompletableFuture<List<MessageStatus>> messages(
      String sessionKey, long before, int limit) {
    return callIfOwned(sessionKey, () -> delegate.messages(sessionKey, before, limit));
  }

  @Override
  public CompletableFuture<Optional<FileData>> file(String sessionKey, String fileId) {
    return callIfOwned(sessionKey, () -> delegate.file(sessionKey, fileId));
  }

  /** Merges one page for each agent, so that other channels' sessions do not shorten a page. */
  @Override
  public CompletableFuture<List<SessionInfo>> list(
      String keyPrefix, @Nullable Cursor after, int limit) {
    if (isOwned(keyPrefix)) {
      return delegate.list(keyPrefix, after, limit);
    }
    CompletableFuture<Stream<SessionInfo>> merged = completedFuture(Stream.empty());
    for (String agentId : settings.get().agents().keySet()) {
      String ownPrefix = new SessionKey(agentId, channelId + ":").toString();
      if (ownPrefix.startsWith(keyPrefix)) {
        merged =
            merged.thenCombine(
                delegate.list(ownPrefix, after, limit),
                (sessions, page) -> Stream.concat(sessions, page.stream()));
      }
    }
    return merged.thenApply(sessions ->
        sessions
            .sorted(
                Comparator.comparing(SessionInfo::updatedAt)
                    .thenComparing(SessionInfo::key)
                    .reversed())
            .limit(Math.max(1, limit))
            .toList());
  }

  @Override
  public CompletableFuture<List<ButtonPrompt>> listButtons(String sessionKey, String channel) {
    return callIfOwned(sessionKey, () -> delegate.listButtons(sessionKey, channel));
  }

  @Override
  public Registration watch(Consumer<SessionEvent> listener) {
    return delegate.watch(event -> {
      if (isOwned(event.sessionKey())) {
        listener.accept(event);
      }
    });
  }

  @Override
  public boolean canSend(Destination destination) {
    return destination.channel().equals(channelId) && delegate.canSend(destination);
  }

  @Override
  public Registration watchChanges(BiConsumer<String, SessionChange> listener) {
    return delegate.watchChanges((sessionKey, change) -> {
      if (isOwned(sessionKey)) {
        listener.accept(sessionKey, change);
      }
    });
  }

  private boolean isOwned(String sessionKey) {
    return SessionKey.parse(sessionKey).filter(key -> key.belongsToChannel(channelId)).isPresent();
  }

  private <T> CompletableFuture<T> callIfOwned(
      String sessionKey, Supplier<CompletableFuture<T>> call) {
    return isOwned(sessionKey)
        ? call.get()
        : failedFuture(
            new SecurityException(
                "the channel %s cannot access the session %s; see ChannelPlugin.needsAllSessions"
                    .formatted(channelId, sessionKey)));
  }
}
