package dev.laneway.webchat;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.MethodException.Code;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionInfo;
import dev.laneway.plugin.session.SessionView;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The read-only RPC methods. The components of the nested records are protocol fields. */
final class SessionQueryMethods {
  private static final int DEFAULT_PAGE_SIZE = 200;
  private static final int MAX_PAGE_SIZE = 1000;

  /** A page is truncated at this many characters, so that it fits in a client's outbound queue. */
  private static final int MAX_PAGE_CHARACTERS = 2 << 20;

  record NoParams() {}

  record KeyParams(String key) {}

  record SessionParams(String sessionKey) {}

  record FileParams(String sessionKey, String id) {}

  record PageParams(
      String sessionKey,
      @Nullable Integer limit,
      @Nullable Long before,
      @Nullable Long beforeMessage) {}

  record ListParams(@Nullable Integer limit, @Nullable String cursor) {}

  private record InFlightRun(String runId, String text) {}

  private record HistoryResponse(
      String sessionKey,
      List<ChatMessage> messages,
      @Nullable Long nextBefore,
      @Nullable InFlightRun inFlightRun) {}

  private record OpenResponse(
      String sessionKey,
      String title,
      List<HistoryEntryPayload> entries,
      List<MessageStatus> messages,
      Map<String, SessionView.Resolved> settings,
      SessionView.@Nullable Draft draft) {}

  private record SessionSummary(
      String key,
      String derivedTitle,
      Instant updatedAt,
      boolean hasActiveRun,
      int waiting,
      long inputTokens,
      long outputTokens) {
    static SessionSummary of(SessionInfo info) {
      return new SessionSummary(
          info.key(),
          info.title(),
          info.updatedAt(),
          info.running(),
          info.waiting(),
          info.inputTokens(),
          info.outputTokens());
    }
  }

  private record ListResponse(
      List<SessionSummary> sessions, int count, @Nullable String nextCursor) {}

  private final Conversations conversations;
  private final List<CommandInfo> commands;

  SessionQueryMethods(Conversations conversations, List<CommandInfo> commands) {
    this.conversations = conversations;
    this.commands = commands;
  }

  CompletableFuture<?> getChatInfo(Subscriber subscriber) {
    return completedFuture(
        Map.of(
            "keyPrefix", subscriber.keyPrefix,
            "senderId", subscriber.toRequester().id(),
            "commands", commands,
            "maxAttachments", Upload.MAX_FILE_COUNT,
            "maxAttachmentBytes", Upload.MAX_TOTAL_BYTES));
  }

  CompletableFuture<?> getHistory(Subscriber subscriber, PageParams page) {
    String key = subscriber.accessSession(page.sessionKey());
    return page.before() == null
        ? conversations
            .view(key, WebChatPlugin.ID, resolvePageSize(page.limit()))
            .thenApply(view -> toHistoryResponse(key, view.history(), view.draft()))
        : conversations
            .history(key, page.before(), resolvePageSize(page.limit()))
            .thenApply(items -> toHistoryResponse(key, items, null));
  }

  /** Subscribes before reading, so no event is lost between the snapshot and the stream. */
  CompletableFuture<?> openSession(Subscriber subscriber, PageParams page) {
    String key = subscriber.accessSession(page.sessionKey());
    subscriber.openSession(key);
    return conversations
        .view(key, WebChatPlugin.ID, resolvePageSize(page.limit()))
        .thenApply(view ->
            new OpenResponse(
                key,
                view.info().title(),
                toEntryPayloads(view.history()),
                omitAnsweredText(view.messages()),
                view.settings(),
                view.draft()));
  }

  CompletableFuture<?> listEntries(Subscriber subscriber, PageParams page) {
    String key = subscriber.accessSession(page.sessionKey());
    var messages =
        conversations.messages(
            key,
            requireNonNullElse(page.beforeMessage(), Long.MAX_VALUE),
            resolvePageSize(page.limit()));
    return conversations
        .history(
            key, requireNonNullElse(page.before(), Long.MAX_VALUE), resolvePageSize(page.limit()))
        .thenCombine(
            messages,
            (items, statuses) ->
                Map.of("entries", toEntryPayloads(items), "messages", omitAnsweredText(statuses)));
  }

  CompletableFuture<?> listButtons(Subscriber subscriber, SessionParams params) {
    return conversations
        .listButtons(subscriber.accessSession(params.sessionKey()), WebChatPlugin.ID)
        .thenApply(prompts -> Map.of("prompts", prompts));
  }

  CompletableFuture<?> getFile(Subscriber subscriber, FileParams params) {
    return conversations
        .file(subscriber.accessSession(params.sessionKey()), params.id())
        .thenApply(optionalFile ->
            optionalFile
                .map(file ->
                    Map.of(
                        "fileName",
                        file.name(),
                        "mimeType",
                        file.mediaType(),
                        "content",
                        file.bytes()))
                .orElseThrow(() ->
                    new MethodException(Code.INVALID_REQUEST, "the session has no such file")));
  }

  CompletableFuture<?> describeSession(Subscriber subscriber, KeyParams params) {
    return conversations
        .view(subscriber.accessSession(params.key()), WebChatPlugin.ID, 1)
        .thenApply(view -> Map.of("session", SessionSummary.of(view.info())));
  }

  CompletableFuture<?> listSessions(Subscriber subscriber, ListParams params) {
    int pageSize = resolvePageSize(params.limit());
    subscriber.subscribeToListChange();
    return conversations
        .list(
            subscriber.keyPrefix,
            params.cursor() == null ? null : parseCursor(params.cursor()),
            pageSize)
        .thenApply(sessions ->
            new ListResponse(
                sessions.stream().map(SessionSummary::of).toList(),
                sessions.size(),
                sessions.size() < pageSize
                    ? null
                    : sessions.getLast().updatedAt() + " " + sessions.getLast().key()));
  }

  private static Conversations.Cursor parseCursor(String text) {
    int spaceIndex = text.indexOf(' ');
    try {
      return new Conversations.Cursor(
          Instant.parse(text.substring(0, Math.max(spaceIndex, 0))),
          text.substring(spaceIndex + 1));
    } catch (DateTimeParseException e) {
      throw new MethodException(
          Code.INVALID_REQUEST, "cursor must be the nextCursor of an earlier page");
    }
  }

  private static HistoryResponse toHistoryResponse(
      String key, List<HistoryItem> allItems, SessionView.@Nullable Draft draft) {
    List<HistoryItem> items = truncateToPageLimit(allItems);
    return new HistoryResponse(
        key,
        items.stream().flatMap(item -> ChatMessage.of(item).stream()).toList(),
        items.isEmpty() || items.getFirst().position() == 1 ? null : items.getFirst().position(),
        draft == null ? null : new InFlightRun(draft.messageId(), draft.text()));
  }

  private static List<HistoryEntryPayload> toEntryPayloads(List<HistoryItem> items) {
    return truncateToPageLimit(items).stream().map(HistoryEntryPayload::of).toList();
  }

  /** Omits the text of answered messages, because the history contains it. */
  private static List<MessageStatus> omitAnsweredText(List<MessageStatus> messages) {
    return messages.stream()
        .map(status ->
            status.outcome() != Outcome.ANSWERED
                ? status
                : new MessageStatus(
                    status.number(),
                    status.sessionKey(),
                    status.channel(),
                    status.id(),
                    status.senderId(),
                    status.senderName(),
                    "",
                    status.receivedAt(),
                    status.mode(),
                    status.phase(),
                    status.outcome(),
                    status.reason(),
                    status.notice()))
        .toList();
  }

  private static List<HistoryItem> truncateToPageLimit(List<HistoryItem> items) {
    int firstIndex = items.size();
    for (long characterCount = 0;
        firstIndex > 0 && characterCount < MAX_PAGE_CHARACTERS;
        firstIndex--) {
      characterCount += HistoryEntryPayload.of(items.get(firstIndex - 1)).text().length();
    }
    return items.subList(firstIndex, items.size());
  }

  private static int resolvePageSize(@Nullable Integer limit) {
    if (limit != null && limit < 1) {
      throw new MethodException(Code.INVALID_REQUEST, "limit must be at least 1");
    }
    return Math.min(requireNonNullElse(limit, DEFAULT_PAGE_SIZE), MAX_PAGE_SIZE);
  }
}
