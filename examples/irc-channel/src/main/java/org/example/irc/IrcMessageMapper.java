package org.example.irc;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Converts {@code PRIVMSG} lines to inbound messages. */
final class IrcMessageMapper {
  private static final String CTCP_DELIMITER = "\u0001";

  private final Pattern leadingMention;
  private final Pattern mention;
  private final List<String> commandNames;

  IrcMessageMapper(String nick, List<String> commandNames) {
    this.leadingMention =
        Pattern.compile("^" + Pattern.quote(nick) + "[:,]\\s*", Pattern.CASE_INSENSITIVE);
    this.mention =
        Pattern.compile(
            "(?<![\\w-])" + Pattern.quote(nick) + "(?![\\w-])", Pattern.CASE_INSENSITIVE);
    this.commandNames = commandNames;
  }

  /** Returns empty for a server's message and for a client-to-client request. */
  Optional<InboundMessage> toMessage(IrcLine line) {
    if (!line.source().contains("!") || line.getText().startsWith(CTCP_DELIMITER)) {
      return Optional.empty();
    }
    boolean isGroup = IrcLine.isChannel(line.getParameter(0));
    String chat = IrcLine.foldCase(isGroup ? line.getParameter(0) : line.getNick());
    return Optional.of(
        InboundMessage.text(
            // IRC has no message ids.
            UUID.randomUUID().toString(),
            Address.of(chat),
            isGroup
                ? new Conversation.Room("channel", chat, null, List.of(chat))
                : new Conversation.Direct(null),
            // Anyone can take a free nickname, so the id includes the user name and the host.
            Sender.person(IrcLine.foldCase(line.source()), line.getNick()),
            normalizeCommand(leadingMention.matcher(line.getText()).replaceFirst("")),
            mention.matcher(line.getText()).find()));
  }

  /** IRC clients intercept {@code /stop}, so users type {@code !stop}. */
  private String normalizeCommand(String text) {
    return text.startsWith("!") && commandNames.contains(text.substring(1).split(" ", 2)[0])
        ? "/" + text.substring(1)
        : text;
  }
}
