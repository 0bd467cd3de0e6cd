package dev.laneway.pipeline.session;

import static java.util.stream.Collectors.joining;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.queue.Batch;
import dev.laneway.queue.Message;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Converts queued messages to the history entries that the model receives. */
public final class PromptFormatter {
  private static final int SUMMARY_LINE_LENGTH = 160;
  private static final int NAME_LENGTH = 64;
  private static final Pattern BRACKET = Pattern.compile("[\\[\\]()]");

  /** Explicit, because loading a locale's names would delay the first turn. */
  private static final Map<Long, String> DAY_NAMES =
      Map.of(1L, "Mon", 2L, "Tue", 3L, "Wed", 4L, "Thu", 5L, "Fri", 6L, "Sat", 7L, "Sun");

  private static final DateTimeFormatter TIME_FORMAT =
      new DateTimeFormatterBuilder()
          .appendText(ChronoField.DAY_OF_WEEK, DAY_NAMES)
          .appendPattern(" uuuu-MM-dd HH:mm VV")
          .toFormatter(Locale.ROOT);

  private PromptFormatter() {}

  /**
   * Returns the overflow summary, if any messages were summarized, followed by one entry per
   * fragment.
   */
  public static List<Entry.User> toEntries(Batch<MessageGroup> batch, ZoneId zone) {
    List<Entry.User> entries = new ArrayList<>();
    if (!batch.folded().isEmpty()) {
      entries.add(buildSummary(batch.folded()));
    }
    for (Message<MessageGroup> message : batch.messages()) {
      entries.addAll(toEntries(message.payload(), zone));
    }
    return entries;
  }

  /**
   * Returns one entry per fragment of {@code group}. The first has a header with the sender and the
   * stored arrival time in {@code zone}.
   */
  public static List<Entry.User> toEntries(MessageGroup group, ZoneId zone) {
    List<Entry.User> entries = new ArrayList<>(group.fragments().size());
    for (StoredMessage fragment : group.fragments()) {
      MessageSource source = fragment.source();
      MessageContent content = fragment.content();
      String context =
          ((entries.isEmpty() ? formatHeader(fragment, zone) + "\n" : "") + content.quote())
              .strip();
      entries.add(
          new Entry.User(
              source.id(), source.senderName(), context, content.text(), content.files()));
    }
    return entries;
  }

  /**
   * Formats a sender label. Brackets are removed from {@code name}, so that it cannot imitate an id
   * or end the label.
   */
  public static String formatSender(String name, String id) {
    return Excerpts.truncateToLine(BRACKET.matcher(name).replaceAll(" "), NAME_LENGTH)
        + " ("
        + id
        + ")";
  }

  private static String formatSender(MessageSource source) {
    return formatSender(source.senderName(), source.senderId());
  }

  /** Names no sender for a prompt that the gateway wrote, unless it is for a group chat. */
  private static String formatHeader(StoredMessage message, ZoneId zone) {
    String time = TIME_FORMAT.format(message.receivedAt().atZone(zone));
    return message.options().kind().isFromUser() || message.source().isGroup()
        ? "[From " + formatSender(message.source()) + ", " + time + "]"
        : "[" + time + "]";
  }

  private static Entry.User buildSummary(List<Message<MessageGroup>> summarized) {
    StringBuilder text =
        new StringBuilder("The queue overflowed. These earlier messages are shortened:");
    for (Message<MessageGroup> message : summarized) {
      MessageGroup group = message.payload();
      String fullText =
          group.fragments().stream()
              .map(fragment -> fragment.content().text())
              .collect(joining(" "));
      int fileCount =
          group.fragments().stream().mapToInt(fragment -> fragment.content().files().size()).sum();
      text.append("\n- ").append(formatSender(group.source())).append(": ");
      text.append(Excerpts.truncateToLine(fullText, SUMMARY_LINE_LENGTH));
      if (fileCount > 0) {
        text.append(" [").append(fileCount).append(" attached, left out]");
      }
    }
    return new Entry.User("", "Laneway", "", text.toString(), List.of());
  }
}
