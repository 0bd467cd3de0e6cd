package dev.laneway.fakes.telegram;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that the bot sent, after entity parsing.
 *
 * @param topic the topic id, or 0 if none
 * @param replyTo the id of the quoted message, or 0 if none
 * @param rawText the request's text, including HTML tags
 * @param mentions the usernames and user links that would trigger a notification
 * @param file the uploaded file; a photo has an empty name
 */
public record SentTelegramMessage(
    int id,
    long chat,
    int topic,
    int replyTo,
    String text,
    String rawText,
    List<String> mentions,
    @Nullable Upload file) {
  public record Upload(String name, byte[] bytes) {}
}
