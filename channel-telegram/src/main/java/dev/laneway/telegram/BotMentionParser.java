package dev.laneway.telegram;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Detects and strips the bot's username in mentions and commands. */
final class BotMentionParser {
  /** Includes no-break spaces and directional marks, which mobile keyboards insert around words. */
  private static final String WHITESPACE = "[\\s\\h\\p{Cf}]";

  private static final Pattern LEADING_WHITESPACE = Pattern.compile("\\A" + WHITESPACE + "++");
  private static final Pattern COMMAND_WITH_USERNAME =
      Pattern.compile("(/\\w++)@(\\w++)(?=" + WHITESPACE + "|:|[.!?]*+\\z)");

  /**
   * Message text with the bot's username removed.
   *
   * @param addressed true if the original text mentions the bot
   */
  record AddressedText(String text, boolean addressed) {}

  private final long botId;
  private final String username;
  private final Pattern mentionPattern;

  BotMentionParser(long botId, String username) {
    this.botId = botId;
    this.username = username;
    this.mentionPattern =
        Pattern.compile(
            "(?i)@(?<![\\w/]@)" + Pattern.quote(username) + "(?!\\w)[,:，：、]?" + WHITESPACE + "*+");
  }

  long getBotId() {
    return botId;
  }

  /** Parses {@code rawText}; returns empty for a command that is addressed to another bot. */
  Optional<AddressedText> parseText(String rawText) {
    String text = LEADING_WHITESPACE.matcher(rawText).replaceFirst("");
    Matcher mentionMatcher = mentionPattern.matcher(text);
    boolean addressed = mentionMatcher.find();
    boolean endsWithMention = addressed && mentionMatcher.end() == text.length();
    // Keep a mention that is the entire message, so that the text is not empty.
    if (addressed && mentionMatcher.start() == 0 && !endsWithMention) {
      text = text.substring(mentionMatcher.end());
    } else if (endsWithMention && text.startsWith("/")) {
      // Strip a trailing mention, which would otherwise be parsed as a command argument.
      text = text.substring(0, mentionMatcher.start()).stripTrailing();
    } else if (!text.startsWith("/")) {
      return Optional.of(new AddressedText(rawText, addressed));
    }

    Matcher command = COMMAND_WITH_USERNAME.matcher(text);
    if (!command.lookingAt()) {
      return Optional.of(new AddressedText(text, addressed));
    }
    if (command.group(2).equalsIgnoreCase(username)) {
      return Optional.of(new AddressedText(command.group(1) + text.substring(command.end()), true));
    }
    return addressed ? Optional.of(new AddressedText(text, true)) : Optional.empty();
  }
}
