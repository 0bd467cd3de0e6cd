package dev.laneway.pipeline.admit;

import dev.laneway.plugin.channel.InboundMessage.Quote;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.MessageSource.AccessAttribute;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The stored original of a reply whose platform omits its content or its author. */
record StoredQuote(Quote quote, List<StoredFile> files) {

  /**
   * Finds the original of {@code reported} among the messages and answers of the reply's own
   * session and chat.
   */
  static Optional<StoredQuote> find(
      Tables tables, String sessionKey, MessageSource reply, Quote reported) {
    String originalId = reported.originalId();
    if (originalId == null) {
      return Optional.empty();
    }
    String chat = reply.address().chat();
    return tables
        .messages()
        .find(new MessageKey(reply.account(), chat, originalId))
        .filter(message -> message.sessionKey().equals(sessionKey))
        .map(StoredQuote::fromMessage)
        .or(() ->
            tables
                .outbox()
                .findSent(reply.account(), originalId)
                .filter(row -> row.address().chat().equals(chat))
                .map(row -> findText(row.payload()).orElse(reported.text()))
                .map(text ->
                    new StoredQuote(
                        new Quote(Sender.person("bot", "bot"), true, text, reported.attachments()),
                        List.of())));
  }

  private static StoredQuote fromMessage(StoredMessage message) {
    MessageSource source = message.source();
    MessageContent content = message.content();
    String platformId = source.senderId().substring(source.senderId().indexOf(':') + 1);
    var sender =
        new Sender(
            platformId,
            source.senderName(),
            Sender.Kind.PERSON,
            Set.copyOf(source.getAttributeIds(AccessAttribute.Kind.ROLE)),
            Set.copyOf(source.getAttributeIds(AccessAttribute.Kind.ALIAS)));
    // A voice note has no text; its transcript is among the notes.
    String text = content.text().isBlank() ? content.quote() : content.text();
    return new StoredQuote(new Quote(sender, false, text, content.downloads()), content.files());
  }

  private static Optional<String> findText(OutboxRow.Payload payload) {
    return switch (payload) {
      case OutboxRow.Payload.Text text -> Optional.of(text.chunk().plain());
      case OutboxRow.Payload.WithButtons withButtons -> findText(withButtons.content());
      default -> Optional.empty();
    };
  }
}
