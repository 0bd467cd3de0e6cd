package dev.laneway.slack;

import static com.slack.api.methods.RequestFormBuilder.toForm;
import static java.util.Objects.requireNonNullElse;

import com.slack.api.methods.Methods;
import com.slack.api.methods.request.conversations.ConversationsHistoryRequest;
import com.slack.api.methods.request.conversations.ConversationsRepliesRequest;
import com.slack.api.methods.request.users.UsersConversationsRequest;
import com.slack.api.model.ConversationType;
import dev.laneway.plugin.channel.ChannelException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import okhttp3.FormBody;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches message history, limited to {@code MAX_PAGES} pages per query. */
final class SlackHistory {
  private static final Logger log = LoggerFactory.getLogger(SlackHistory.class);
  private static final int PAGE_SIZE = 200;
  private static final int MAX_PAGES = 5;

  /** Keeps one conversation's backfill within Slack's per-minute rate limit. */
  private static final int MAX_THREADS = 30;

  private record ResponseMetadata(@Nullable String nextCursor) {}

  private record ConversationInfo(String id) {}

  private record ResultPage(
      @Nullable List<SlackMessage> messages,
      @Nullable List<ConversationInfo> channels,
      @Nullable ResponseMetadata responseMetadata) {

    List<SlackMessage> getMessages() {
      return requireNonNullElse(messages, List.of());
    }

    String getNextCursor() {
      return responseMetadata == null ? "" : requireNonNullElse(responseMetadata.nextCursor(), "");
    }
  }

  private final SlackApiClient api;
  private final Runnable onPageRequest;

  SlackHistory(SlackApiClient api) {
    this(api, () -> {});
  }

  SlackHistory(SlackApiClient api, Runnable onPageRequest) {
    this.api = api;
    this.onPageRequest = onPageRequest;
  }

  static boolean isAfter(@Nullable String ts, String otherTs) {
    return ts != null && new BigDecimal(ts).compareTo(new BigDecimal(otherTs)) > 0;
  }

  /** Returns the ids of the conversations of which the bot is a member. */
  List<String> fetchChatIds() throws ChannelException, InterruptedException {
    var request =
        UsersConversationsRequest.builder()
            .types(List.of(ConversationType.values()))
            .excludeArchived(true)
            .limit(PAGE_SIZE);
    return fetchPages(
            Methods.USERS_CONVERSATIONS,
            pageCursor -> toForm(request.cursor(pageCursor).build()),
            _ -> false)
        .flatMap(page -> requireNonNullElse(page.channels(), List.<ConversationInfo>of()).stream())
        .map(ConversationInfo::id)
        .toList();
  }

  /**
   * Returns the messages of {@code chat} after {@code afterTs}, including thread replies. History
   * omits replies, so threads are selected by their {@code latest_reply}.
   *
   * @param joinedThreads thread roots to query even if they are older than the fetched pages
   */
  Collection<SlackMessage> fetchMessagesAfter(
      String chat, String afterTs, List<String> joinedThreads)
      throws ChannelException, InterruptedException {
    List<SlackMessage> recent =
        fetchTopLevelMessages(
            chat,
            page ->
                page.getMessages().stream().anyMatch(message -> !isAfter(message.ts(), afterTs)));
    Set<String> threads = new LinkedHashSet<>(joinedThreads);
    for (SlackMessage root : recent) {
      if (isAfter(root.latestReply(), afterTs)) {
        threads.add(root.ts());
      } else {
        threads.remove(root.ts());
      }
    }
    if (threads.size() > MAX_THREADS) {
      log.warn(
          "Backfill was truncated to {} of {} threads in {}", MAX_THREADS, threads.size(), chat);
    }
    List<SlackMessage> messages = new ArrayList<>(recent);
    for (String thread : threads.stream().limit(MAX_THREADS).toList()) {
      messages.addAll(fetchReplies(chat, thread, afterTs));
    }
    // Deduplicate: thread roots and broadcast replies appear in both results.
    Map<String, SlackMessage> messagesByTs = new HashMap<>();
    messages.stream()
        .filter(message -> isAfter(message.ts(), afterTs))
        .forEach(message -> messagesByTs.put(message.ts(), message));
    return messagesByTs.values();
  }

  /**
   * Returns the latest messages of {@code thread}, or of {@code chat} if it is null, including
   * metadata.
   */
  List<SlackMessage> fetchLatestMessages(String chat, @Nullable String thread)
      throws ChannelException, InterruptedException {
    return thread == null
        ? fetchTopLevelMessages(chat, _ -> true)
        : fetchReplies(chat, thread, null);
  }

  Optional<SlackMessage> fetchThreadRoot(String chat, String thread)
      throws ChannelException, InterruptedException {
    var request = ConversationsRepliesRequest.builder().channel(chat).ts(thread).limit(1).build();
    return api
        .callMethod(Methods.CONVERSATIONS_REPLIES, toForm(request), ResultPage.class)
        .getMessages()
        .stream()
        .filter(message -> message.ts().equals(thread))
        .findFirst();
  }

  private List<SlackMessage> fetchTopLevelMessages(String chat, Predicate<ResultPage> isLastPage)
      throws ChannelException, InterruptedException {
    var request =
        ConversationsHistoryRequest.builder()
            .channel(chat)
            .includeAllMetadata(true)
            .limit(PAGE_SIZE);
    return fetchPages(
            Methods.CONVERSATIONS_HISTORY,
            pageCursor -> toForm(request.cursor(pageCursor).build()),
            isLastPage)
        .flatMap(page -> page.getMessages().stream())
        .toList();
  }

  private List<SlackMessage> fetchReplies(String chat, String thread, @Nullable String oldest)
      throws ChannelException, InterruptedException {
    var request =
        ConversationsRepliesRequest.builder()
            .channel(chat)
            .ts(thread)
            .oldest(oldest)
            .includeAllMetadata(true)
            .limit(PAGE_SIZE);
    try {
      return fetchPages(
              Methods.CONVERSATIONS_REPLIES,
              pageCursor -> toForm(request.cursor(pageCursor).build()),
              _ -> false)
          .flatMap(page -> page.getMessages().stream())
          .toList();
    } catch (ChannelException e) {
      if (SlackErrors.getErrorCode(e).equals("thread_not_found")) {
        return List.of();
      }
      throw e;
    }
  }

  private Stream<ResultPage> fetchPages(
      String method,
      Function<@Nullable String, FormBody.Builder> formFactory,
      Predicate<ResultPage> isLastPage)
      throws ChannelException, InterruptedException {
    List<ResultPage> pages = new ArrayList<>();
    String cursor = null;
    while (pages.size() < MAX_PAGES) {
      onPageRequest.run();
      ResultPage page = api.callMethod(method, formFactory.apply(cursor), ResultPage.class);
      pages.add(page);
      cursor = page.getNextCursor();
      if (cursor.isEmpty() || isLastPage.test(page)) {
        return pages.stream();
      }
    }
    log.warn("Read only the first {} results of {}", MAX_PAGES * PAGE_SIZE, method);
    return pages.stream();
  }
}
