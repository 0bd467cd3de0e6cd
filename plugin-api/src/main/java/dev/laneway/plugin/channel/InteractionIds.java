package dev.laneway.plugin.channel;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Formats the inbound message id of a slash command, or of a press on a private reply. The id
 * contains the sender, so that a reply stays private after its platform token is lost.
 */
public final class InteractionIds {
  private static final Pattern ID = Pattern.compile("(?:press:)?interaction:([^:]+):.+");

  private InteractionIds() {}

  public static String formatId(String senderId, String platformId) {
    return "interaction:" + senderId + ":" + platformId;
  }

  /**
   * Returns the sender if {@code messageId} is from {@link #formatId}, or a press with such an id.
   */
  public static Optional<String> findSenderId(String messageId) {
    Matcher id = ID.matcher(messageId);
    return id.matches() ? Optional.of(id.group(1)) : Optional.empty();
  }
}
