package dev.laneway.runtime.privacy;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.SenderMention;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides, in order, which entries of one session's history are a sender's, and what remains of the
 * others.
 */
final class HistoryScanner {
  private static final int PAGE_SIZE = 200;
  private static final Pattern HEADER =
      Pattern.compile("\\[From (?<label>[^\\n()]*\\((?<id>[^\\n]*?)\\))[,\\]][^\\n]*");

  /**
   * An entry that concerns the sender.
   *
   * @param remainder null if the entry is deleted
   * @param isOwn true for the sender's message, or for output that answers only them
   */
  record Change(HistoryItem item, @Nullable Entry remainder, boolean isOwn) {}

  private final SenderMention sender;
  private final QuoteRedactor redactor;
  private final Set<String> ownMessageIds;
  private boolean turnHasOwnMessage;
  private boolean turnHasOtherMessage;
  private boolean previousIsOwnMessage;
  private boolean turnHasEnded;
  private boolean hasSeenSender;
  private boolean hasSeenOtherSender;
  private long lastResetPosition;

  HistoryScanner(SenderMention sender, QuoteRedactor redactor, Set<String> ownMessageIds) {
    this.sender = sender;
    this.redactor = redactor;
    this.ownMessageIds = ownMessageIds;
  }

  /** Returns the entries of a session, oldest first. It reads them lazily, one page at a time. */
  static Stream<HistoryItem> streamHistory(Tables tables, String sessionKey) {
    long lastPosition = tables.sessions().find(sessionKey).map(SessionRow::lastPosition).orElse(0L);
    return Stream.iterate(1L, first -> first <= lastPosition, first -> first + PAGE_SIZE)
        .flatMap(first ->
            tables.history().listBefore(sessionKey, first + PAGE_SIZE, PAGE_SIZE).stream()
                .filter(item -> item.position() >= first));
  }

  List<Change> scanSession(Tables tables, String sessionKey) {
    List<Change> changes = new ArrayList<>();
    streamHistory(tables, sessionKey)
        .forEachOrdered(item -> {
          Change change = classifyEntry(item);
          if (!item.entry().equals(change.remainder)) {
            hasSeenSender = true;
            changes.add(change);
          }
        });
    return changes;
  }

  /**
   * Returns true if a header named another sender, whose stored messages retention may have
   * deleted.
   */
  boolean hasSeenOtherSender() {
    return hasSeenOtherSender;
  }

  long getLastResetPosition() {
    return lastResetPosition;
  }

  private Change classifyEntry(HistoryItem item) {
    if (item.entry() instanceof Entry.User user) {
      return classifyMessage(item, user);
    }
    previousIsOwnMessage = false;
    boolean isOwnTurn = turnHasOwnMessage && !turnHasOtherMessage;
    return switch (item.entry()) {
      case Entry.Assistant answer when answer.calls().isEmpty() -> {
        // A job's output has no message id, and follows the end of a turn.
        boolean isOwn = isOwnTurn && !answer.messageId().isEmpty();
        turnHasEnded = true;
        yield new Change(item, isOwn ? null : redactOutput(answer), isOwn);
      }
      case Entry.Assistant calls ->
          new Change(item, turnHasOwnMessage ? null : redactOutput(calls), isOwnTurn);
      case Entry.ToolResult result ->
          new Change(
              item,
              turnHasOwnMessage
                  ? null
                  : new Entry.ToolResult(
                      result.callId(),
                      result.tool(),
                      redactLaterText(result.text()),
                      result.error()),
              isOwnTurn);
      case Entry.Unfinished partial -> {
        turnHasEnded = true;
        yield new Change(
            item,
            isOwnTurn
                ? null
                : new Entry.Unfinished(partial.messageId(), redactLaterText(partial.text())),
            isOwnTurn);
      }
      // A summary can paraphrase anything that precedes it.
      case Entry.Compaction summary -> new Change(item, hasSeenSender ? null : summary, false);
      default -> {
        turnHasEnded = true;
        lastResetPosition = item.position();
        yield new Change(item, item.entry(), false);
      }
    };
  }

  private Change classifyMessage(HistoryItem item, Entry.User user) {
    if (turnHasEnded) {
      turnHasEnded = false;
      turnHasOwnMessage = false;
      turnHasOtherMessage = false;
    }
    Matcher header = HEADER.matcher(user.context());
    boolean hasHeader = header.lookingAt();
    // Only the first fragment of a paste or an album has a header.
    boolean isOwn =
        hasHeader
            ? header.group("id").equals(sender.getSenderId())
            : ownMessageIds.contains(user.messageId())
                || (previousIsOwnMessage
                    && user.context().isEmpty()
                    && !user.messageId().isEmpty());
    previousIsOwnMessage = isOwn;
    turnHasOwnMessage |= isOwn;
    turnHasOtherMessage |= !isOwn;
    hasSeenOtherSender |= hasHeader && !isOwn;
    if (isOwn) {
      redactor.addText(user.text());
      redactor.addLabel(hasHeader ? header.group("label") : "");
      return new Change(item, null, true);
    }
    int headerLength = hasHeader ? header.end() : 0;
    // The quoted message's attachments follow the reply's own.
    int ownFileCount = Math.max(0, user.files().size() - redactor.countQuotedFiles(user.context()));
    return new Change(
        item,
        new Entry.User(
            user.messageId(),
            user.senderName(),
            user.context().substring(0, headerLength)
                + redactor.redactText(user.context().substring(headerLength)),
            user.messageId().isEmpty() ? redactor.redactText(user.text()) : user.text(),
            user.files().subList(0, ownFileCount)),
        false);
  }

  /** Provider data is opaque, and can contain reasoning about any earlier entry. */
  private Entry.Assistant redactOutput(Entry.Assistant output) {
    List<ToolCall> calls =
        output.calls().stream()
            .map(call ->
                redactLaterText(call.arguments()).equals(call.arguments())
                    ? call
                    : new ToolCall(call.id(), call.name(), "{}"))
            .toList();
    String text =
        output.messageId().isEmpty()
            ? redactor.redactText(output.text())
            : redactLaterText(output.text());
    return new Entry.Assistant(
        output.messageId(),
        text,
        calls,
        output.files(),
        hasSeenSender ? "" : output.providerData());
  }

  /** Output that precedes the sender's first appearance cannot quote them. */
  private String redactLaterText(String text) {
    return hasSeenSender ? redactor.redactText(text) : text;
  }

  /** Returns the ids of the stored files that {@code entry} refers to. */
  static Set<String> listFileIds(@Nullable Entry entry) {
    List<StoredFile> files =
        switch (entry) {
          case Entry.User user -> user.files();
          case Entry.Assistant output -> output.files();
          case null, default -> List.of();
        };
    return files.stream()
        .flatMap(file -> Stream.of(file.id(), file.toTextFile().id()))
        .collect(Collectors.toSet());
  }
}
