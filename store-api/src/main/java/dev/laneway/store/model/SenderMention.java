package dev.laneway.store.model;

import dev.laneway.plugin.text.Excerpts;
import java.util.regex.Pattern;

/** Finds a sender's id in text, but not as the prefix or suffix of a longer id. */
public final class SenderMention {
  /** What replaces erased text. */
  public static final String ERASED = "[erased]";

  private final String senderId;
  private final Pattern pattern;

  /**
   * Creates a matcher.
   *
   * @throws IllegalArgumentException unless {@code senderId} has the form {@code <channel>:<id>}
   */
  public SenderMention(String senderId) {
    if (!senderId.matches("[^:\\s]+:\\S.*")) {
      throw new IllegalArgumentException(
          "The sender must have the form channel:id, such as telegram:123, not \""
              + Excerpts.truncateToLine(senderId, 100)
              + "\".");
    }
    this.senderId = senderId;
    this.pattern = Pattern.compile("(?<![\\w-])" + Pattern.quote(senderId) + "(?![\\w@-]|[.:]\\w)");
  }

  public String getSenderId() {
    return senderId;
  }

  /** Returns the id as it appears after a name in prompts. */
  public String getLabel() {
    return "(" + senderId + ")";
  }

  /**
   * Returns the id as it appears after a name in the quote of a reply, which has no channel prefix.
   */
  public String getReplyLabel() {
    return "(" + getPlatformId() + ")";
  }

  public boolean isFoundIn(String text) {
    return text.contains(senderId) && pattern.matcher(text).find();
  }

  public String removeFrom(String text) {
    return text.contains(senderId) ? pattern.matcher(text).replaceAll(ERASED) : text;
  }

  /**
   * Returns true if {@code sessionKey} is that of the sender's direct chat, or of a thread in it.
   */
  public boolean isDirectSession(String sessionKey) {
    return sessionKey.matches(
        "agent:[^:]+:"
            + Pattern.quote(getChannel())
            + "(:[^:]+)?:direct:"
            + Pattern.quote(getPlatformId())
            + "(:.*)?");
  }

  public String getChannel() {
    return senderId.substring(0, senderId.indexOf(':'));
  }

  public String getPlatformId() {
    return senderId.substring(senderId.indexOf(':') + 1);
  }
}
