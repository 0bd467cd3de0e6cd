package dev.laneway.runtime.why;

import dev.laneway.store.api.SearchQueries;
import dev.laneway.store.api.SearchQueries.Field;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Searches stored and rejected messages. Each result list is sorted newest first and has at most
 * {@code limit} elements.
 */
public record MessageSearch(Tables tables, int limit) {
  /** Longer queries are truncated; no id exceeds this length. */
  private static final int MAX_QUERY_LENGTH = 512;

  private static final Pattern NUMBER_PATTERN = Pattern.compile("#?(-?\\d{1,18})");

  public List<MessageRecord> listLatest() {
    return findByField(Field.ANY, "");
  }

  public Optional<MessageRecord> findByNumber(long number) {
    return number < 0
        ? tables.search().findRejected(-number).map(this::resolveRejection)
        : tables.messages().find(number).map(MessageRecord.Admitted::new);
  }

  /** Finds messages by sender id, with or without the channel prefix, or else by sender name. */
  public List<MessageRecord> findBySender(String sender) {
    List<MessageRecord> byId = findBySenderId(sender);
    return byId.isEmpty() ? findByField(Field.SENDER_NAME, sender.replaceFirst("^@", "")) : byId;
  }

  /** Finds messages by chat id, with or without the channel prefix, or by session key. */
  public List<MessageRecord> findByChat(String chat) {
    List<MessageRecord> matches = new ArrayList<>(findByField(Field.CHAT, chat));
    matches.addAll(findByField(Field.SESSION, chat));
    String[] parts = chat.split(":", 2);
    if (matches.isEmpty() && parts.length == 2) {
      findByField(Field.CHAT, parts[1]).stream()
          .filter(record -> record.source().account().channel().equalsIgnoreCase(parts[0]))
          .forEach(matches::add);
    }
    return sortAndLimit(matches.stream());
  }

  public List<MessageRecord> findByPlatformId(String id) {
    return findByField(Field.PLATFORM_ID, id);
  }

  /** Returns the matches for the most specific interpretation of {@code query} that has any. */
  public List<MessageRecord> findBestMatches(String query) {
    return listSearches(query).stream()
        .map(Supplier::get)
        .filter(matches -> !matches.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** Returns the matches for all interpretations of {@code query}. */
  public List<MessageRecord> findAllMatches(String query) {
    return sortAndLimit(listSearches(query).stream().flatMap(search -> search.get().stream()));
  }

  private List<Supplier<List<MessageRecord>>> listSearches(String input) {
    String query = input.strip();
    if (query.isEmpty()) {
      return List.of(this::listLatest);
    }
    Matcher number = NUMBER_PATTERN.matcher(query);
    return List.of(
        () ->
            number.matches()
                ? findByNumber(Long.parseLong(number.group(1))).stream().toList()
                : List.of(),
        () -> findBySenderId(query),
        () -> findByChat(query),
        () -> findByPlatformId(query),
        () -> findByField(Field.SENDER_NAME, query.replaceFirst("^@", "")),
        () -> findByField(Field.TEXT, query));
  }

  private List<MessageRecord> findBySenderId(String id) {
    // An account may have rejected messages and no stored ones.
    Stream<AccountId> accounts =
        Stream.concat(
            tables.search().listAccounts().stream(),
            tables.search().listAccountsWithRejections().stream());
    return sortAndLimit(
        Stream.concat(Stream.of(id), accounts.map(account -> account.qualifySenderId(id)))
            .distinct()
            .flatMap(senderId -> findByField(Field.SENDER_ID, senderId).stream()));
  }

  List<MessageRecord> findByField(Field field, String input) {
    String value = input.substring(0, Math.min(input.length(), MAX_QUERY_LENGTH));
    SearchQueries search = tables.search();
    return sortAndLimit(
        Stream.concat(
            search.findMessages(field, value, limit).stream().map(MessageRecord.Admitted::new),
            search.findRejected(field, value, limit).stream().map(this::resolveRejection)));
  }

  /**
   * An unpaired sender's first message is logged as rejected, and is stored once the sender is
   * approved.
   */
  private MessageRecord resolveRejection(SearchQueries.RejectedMessage entry) {
    MessageSource source = entry.rejection().source();
    return tables
        .messages()
        .find(source.account(), source.address().chat(), source.id())
        .<MessageRecord>map(MessageRecord.Admitted::new)
        .orElseGet(() -> new MessageRecord.Rejected(entry));
  }

  private List<MessageRecord> sortAndLimit(Stream<MessageRecord> records) {
    return records
        .distinct()
        .sorted(
            Comparator.comparing(MessageRecord::timestamp)
                .thenComparingLong(record -> Math.abs(record.number()))
                .reversed())
        .limit(limit)
        .toList();
  }
}
