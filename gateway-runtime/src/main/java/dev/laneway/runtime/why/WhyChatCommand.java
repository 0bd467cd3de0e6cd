package dev.laneway.runtime.why;

import static java.util.stream.Collectors.joining;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.SearchQueries;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/** The {@code /why} chat command, which traces one of the sender's own messages. */
public final class WhyChatCommand {
  /** Bounds the query, which runs on the writer thread. */
  private static final int MAX_SCANNED_MESSAGES = 50;

  private static final Pattern OFFSET_PATTERN = Pattern.compile("[1-9]\\d?");

  private WhyChatCommand() {}

  public static ChatCommand createCommand() {
    return ChatCommand.of(
        "why",
        "[how many messages back]",
        "Explain what became of your last message",
        WhyChatCommand::explainMessage);
  }

  private static ChatCommand.Reply explainMessage(ChatCommand.Invocation invocation) {
    String argument = invocation.arguments();
    if (!argument.isEmpty() && !OFFSET_PATTERN.matcher(argument).matches()) {
      return new ChatCommand.Reply(
          "`/why` explains your last message, and `/why 2` the one before it.");
    }
    int offset = argument.isEmpty() ? 1 : Integer.parseInt(argument);
    Tables tables = invocation.transaction().tables();
    List<MessageRecord> senderRecords =
        new MessageSearch(tables, MAX_SCANNED_MESSAGES)
            .findByField(SearchQueries.Field.SENDER_ID, invocation.source().senderId()).stream()
                .filter(
                    record -> isPrompt(record) && isVisibleTo(record.source(), invocation.source()))
                .toList();
    if (senderRecords.size() < offset) {
      return new ChatCommand.Reply(
          senderRecords.isEmpty()
              ? "I have no recent message of yours to explain here."
              : "I can explain only your last "
                  + TextFormats.formatCount(senderRecords.size(), "message")
                  + " here.");
    }
    Instant now = invocation.transaction().now();
    return new ChatCommand.Reply(
        formatMarkdown(
            MessageTraceBuilder.buildForSender(tables, now, senderRecords.get(offset - 1)), now));
  }

  private static boolean isPrompt(MessageRecord record) {
    return !(record instanceof MessageRecord.Admitted(StoredMessage message))
        || (message.options().kind().isFromUser()
            && message.options().kind() != ExecutionOptions.Kind.COMMAND);
  }

  /**
   * A chat sees only its own messages. As an exception, a private chat may trace a group chat
   * message, because the bot may not be allowed to reply in the group.
   */
  private static boolean isVisibleTo(MessageSource messageSource, MessageSource commandSource) {
    return messageSource.account().equals(commandSource.account())
        && (messageSource.address().chat().equals(commandSource.address().chat())
            || (messageSource.isGroup() && !commandSource.isGroup()));
  }

  private static String formatMarkdown(MessageTrace trace, Instant now) {
    MessageSummary message = trace.message();
    String excerpt = message.excerpt();
    return "Your message %sof %s ago:\n\n**%s**\n\n%s"
        .formatted(
            excerpt == null || excerpt.isBlank() ? "" : Excerpts.toCodeSpan(excerpt) + " ",
            TextFormats.formatDuration(Instant.ofEpochMilli(message.at()), now),
            trace.summary(),
            trace.events().stream()
                .map(event -> "- " + event.type() + ": " + event.detail())
                .collect(joining("\n")));
  }
}
