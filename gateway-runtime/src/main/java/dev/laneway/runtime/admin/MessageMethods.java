package dev.laneway.runtime.admin;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.Time;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.why.MessageRecord;
import dev.laneway.runtime.why.MessageSearch;
import dev.laneway.runtime.why.MessageSummary;
import dev.laneway.runtime.why.MessageTrace;
import dev.laneway.runtime.why.MessageTraceBuilder;
import dev.laneway.store.api.Tables;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Serves {@code messages.search}, {@code messages.delivery} and {@code messages.why}. */
final class MessageMethods implements GatewayComponent {
  private static final int DEFAULT_LIMIT = 50;
  private static final int MAX_LIMIT = 200;
  private static final int MAX_OFFSET = 10_000;

  record SearchParams(@Nullable String query, int limit, int offset) {}

  record DeliveryParams(List<Long> numbers) {}

  /** A page of matches. It is {@code truncated} if more follow, but beyond {@link #MAX_OFFSET}. */
  record SearchResult(
      List<MessageSummary> messages, @Nullable Integer nextOffset, boolean truncated) {}

  private final AdminMethodRegistrar methods;
  private final Time time;

  MessageMethods(AdminMethodRegistrar methods, Time time) {
    this.methods = methods;
    this.time = time;
  }

  @Override
  public void registerEndpoints() {

    methods.registerMethod(
        "messages.search",
        SearchParams.class,
        query -> methods.readAsync(tables -> searchMessages(tables, query)));
    methods.registerMethod(
        "messages.delivery",
        DeliveryParams.class,
        params -> methods.readAsync(tables -> listUndelivered(tables, params.numbers())));
    methods.registerMethod(
        "messages.why",
        AdminMethodRegistrar.NumberParams.class,
        message -> explainMessage(message.number()));
  }

  private static SearchResult searchMessages(Tables tables, SearchParams query) {
    int limit = AdminMethodRegistrar.resolveLimit(query.limit(), DEFAULT_LIMIT, MAX_LIMIT);
    if (query.offset() < 0 || query.offset() > MAX_OFFSET) {
      throw AdminMethodRegistrar.createInvalidRequest("offset must be between 0 and " + MAX_OFFSET);
    }
    int endOffset = query.offset() + limit;
    List<MessageRecord> matches =
        new MessageSearch(tables, endOffset + 1)
            .findAllMatches(requireNonNullElse(query.query(), ""));
    boolean hasMore = matches.size() > endOffset;
    return new SearchResult(
        matches.stream()
            .skip(query.offset())
            .limit(limit)
            .map(record -> MessageSummary.of(tables, record))
            .toList(),
        hasMore && endOffset <= MAX_OFFSET ? endOffset : null,
        hasMore && endOffset > MAX_OFFSET);
  }

  /** Returns those of the messages {@code numbers} whose answer is not completely sent. */
  private static Map<String, List<MessageSummary>> listUndelivered(
      Tables tables, List<Long> numbers) {
    if (numbers.size() > MAX_LIMIT) {
      throw AdminMethodRegistrar.createInvalidRequest(
          "numbers can have at most " + MAX_LIMIT + " elements");
    }
    var search = new MessageSearch(tables, 1);
    return Map.of(
        "messages",
        numbers.stream()
            .filter(Objects::nonNull)
            .flatMap(number -> search.findByNumber(number).stream())
            .map(record -> MessageSummary.of(tables, record))
            .filter(summary -> summary.delivery() != null)
            .toList());
  }

  private CompletableFuture<MessageTrace> explainMessage(long number) {
    return methods
        .readAsync(tables ->
            new MessageSearch(tables, 1)
                .findByNumber(number)
                .map(
                    record -> MessageTraceBuilder.buildForOperator(tables, time.instant(), record)))
        .thenApply(trace ->
            trace.orElseThrow(() ->
                AdminMethodRegistrar.createInvalidRequest(
                    "There is no message " + number + " in the store.")));
  }
}
