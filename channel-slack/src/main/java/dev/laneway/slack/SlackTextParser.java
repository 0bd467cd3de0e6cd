package dev.laneway.slack;

import dev.laneway.plugin.channel.CommandInfo;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes Slack's mrkdwn escapes, mentions and links into plain text. */
final class SlackTextParser {
  private static final Pattern MARKUP = Pattern.compile("<([^<>|]+)(?:\\|([^<>]*))?>");
  private static final Pattern USER_MENTION = Pattern.compile("<@([A-Z0-9]+)(?:\\|[^<>]*)?>");
  private static final Pattern FIRST_WORD = Pattern.compile("[!/]?(\\p{L}+)(?![^\\s\\h:])");
  private static final Pattern MENTION_SUFFIX = Pattern.compile("[:,，：、]?[\\s\\h]*");

  private final Set<String> commandNames;

  SlackTextParser(List<CommandInfo> commands) {
    this.commandNames = commands.stream().map(CommandInfo::name).collect(Collectors.toSet());
  }

  static List<String> findMentionedUsers(String text) {
    return USER_MENTION.matcher(text).results().map(user -> user.group(1)).distinct().toList();
  }

  /**
   * Returns true for a command with a {@code !} prefix, such as {@code !stop}. Slack's client
   * intercepts the {@code /} prefix.
   */
  boolean isBangCommand(String text) {
    String trimmed = text.stripLeading();
    return trimmed.startsWith("!") && startsWithCommand(trimmed);
  }

  /** Decodes message text and strips a leading mention of the bot. */
  String parseMessageText(String text, String botUserId, UnaryOperator<String> userNameResolver) {
    String body = text.strip();
    Matcher mention = USER_MENTION.matcher(body);
    if (mention.lookingAt() && mention.group(1).equals(botUserId)) {
      String remainder = MENTION_SUFFIX.matcher(body.substring(mention.end())).replaceFirst("");
      // Keep a mention that is the entire message, so that the prompt is not empty.
      body = remainder.isEmpty() ? body : remainder;
    }
    return decodeMarkup(isBangCommand(body) ? "/" + body.substring(1) : body, userNameResolver);
  }

  /** Parses the argument of the app's slash command as a chat command, or otherwise as a prompt. */
  String parseSlashCommandText(String text, UnaryOperator<String> userNameResolver) {
    String remainder = decodeMarkup(text.strip(), userNameResolver);
    if (remainder.isEmpty()) {
      return "/help";
    }
    return startsWithCommand(remainder) ? "/" + remainder.replaceFirst("^[!/]", "") : remainder;
  }

  static String decodeMarkup(String text, UnaryOperator<String> userNameResolver) {
    return MARKUP
        .matcher(text)
        .replaceAll(markup ->
            Matcher.quoteReplacement(
                decodeReference(markup.group(1), markup.group(2), userNameResolver)))
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&");
  }

  private boolean startsWithCommand(String text) {
    Matcher word = FIRST_WORD.matcher(text);
    return word.lookingAt() && commandNames.contains(word.group(1).toLowerCase(Locale.ROOT));
  }

  private static String decodeReference(
      String target, @Nullable String label, UnaryOperator<String> userNameResolver) {
    boolean unlabelled = label == null || label.isEmpty();
    String displayText = label == null || unlabelled ? target.substring(1) : label;
    return switch (target.charAt(0)) {
      case '@' -> "@" + userNameResolver.apply(target.substring(1));
      case '#' -> "#" + displayText;
      case '!' ->
          displayText.startsWith("@") || target.startsWith("!date")
              ? displayText
              : "@" + displayText;
      default -> {
        if (unlabelled) {
          yield target;
        }
        // Slack adds a scheme when it auto-links a domain name or email address.
        boolean autoLinked =
            target.replaceFirst("^(https?://|mailto:|tel:)", "").equals(displayText);
        yield autoLinked || target.equals(displayText)
            ? displayText
            : "[" + displayText + "](" + target + ")";
      }
    };
  }
}
