package dev.laneway.telegram;

import dev.laneway.plugin.channel.Chunk;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.telegram.telegrambots.meta.api.methods.ParseMode;
import org.telegram.telegrambots.meta.api.objects.MessageEntity;
import org.telegram.telegrambots.meta.api.objects.richtext.InputRichMessage;

/** The request parameters that carry a {@link Chunk}. */
sealed interface MessageBody {
  /**
   * Marks the formatted text of a rich chunk, so that a stored chunk keeps its type when the
   * configuration changes. {@link TelegramHtml} never produces this tag.
   */
  String RICH_PREFIX = "<rich>";

  record Text(String text, @Nullable String parseMode, @Nullable List<MessageEntity> entities)
      implements MessageBody {}

  record Rich(InputRichMessage message) implements MessageBody {}

  static MessageBody of(Chunk chunk) {
    String formatted = chunk.formatted();
    if (formatted == null) {
      // Usernames are marked as code, so that they trigger no notification.
      return new Text(
          chunk.plain(),
          null,
          TelegramHtml.findUsernames(chunk.plain())
              .map(name -> new MessageEntity("code", name.start(), name.end() - name.start()))
              .toList());
    }
    return formatted.startsWith(RICH_PREFIX)
        ? new Rich(
            InputRichMessage.builder()
                .html(formatted.substring(RICH_PREFIX.length()))
                .skipEntityDetection(true)
                .build())
        : new Text(formatted, ParseMode.HTML, null);
  }
}
