package dev.laneway.runtime.privacy;

import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.model.SenderMention;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Removes one sender's words from other text: from the labelled quotes that the pipeline puts into
 * prompts, and wherever they are repeated verbatim. It learns the words of each labelled quote that
 * it removes.
 */
final class QuoteRedactor {
  /** A shorter line is too common to be attributed to the sender. */
  private static final int MIN_LINE_LENGTH = 12;

  /** The length from which the beginning of a line counts as a truncated quote. */
  private static final int MIN_PREFIX_LENGTH = 32;

  private static final int MAX_TITLE_LENGTH = 200;

  private static final Pattern WORD =
      Pattern.compile("[\\p{L}\\p{N}](?:[\\p{L}\\p{N}_@]|[.-](?=[\\p{L}\\p{N}]))*+");

  /** Matches a word such as a number, a code or an address. */
  private static final Pattern IDENTIFIER = Pattern.compile("(?=.{6})\\P{N}*[\\p{N}@].*");

  private static final Pattern TRANSCRIPT =
      Pattern.compile("(?s)\\n\\[Transcript of the audio .*?\\n\\[End of the transcript]");

  private final SenderMention sender;
  private final Pattern listedMessage;
  private final Pattern reply;
  private final Map<String, NavigableSet<String>> linesByPrefix = new HashMap<>();
  private final Set<String> identifiers = new HashSet<>();
  private final NavigableSet<String> textBeginnings = new TreeSet<>();

  QuoteRedactor(SenderMention sender) {
    this.sender = sender;
    String name = "[^\\n()\\[\\]]{0,80}";
    String label = name + Pattern.quote(sender.getLabel());
    // A message in a group chat's context or in an overflow summary, with its indented continuation
    // lines
    listedMessage =
        Pattern.compile("(?dm)^(?!  )(?<label>" + label + "): (?<text>.*(?:\\n  .*)*+)\\n?");
    reply =
        Pattern.compile(
            "\\[In reply to (?<label>"
                + name
                + Pattern.quote(sender.getReplyLabel())
                + ")(?<text>, quoted below]\\n(?<fence>`{3,}+)\\n(?s:.*?)\\n\\k<fence>|[^\\n\\]]*])"
                + "(?:\\n\\[Attached to that message: (?<files>[^\\n\\]]*)])?");
  }

  /** Adds {@code text} to the sender's words. */
  void addText(String text) {
    textBeginnings.add(Excerpts.truncateToLine(text, MAX_TITLE_LENGTH));
    text.lines()
        .map(String::strip)
        .filter(line -> line.length() >= MIN_LINE_LENGTH)
        .forEach(line ->
            linesByPrefix
                .computeIfAbsent(line.substring(0, MIN_LINE_LENGTH), _ -> new TreeSet<>())
                .add(line));
    WORD.matcher(text)
        .results()
        .map(MatchResult::group)
        .filter(IDENTIFIER.asMatchPredicate())
        .forEach(identifiers::add);
  }

  /**
   * Returns true if {@code title} is the beginning of one of the sender's texts, with or without an
   * ellipsis.
   */
  boolean isBeginningOfText(String title) {
    String prefix = title.replaceFirst("…$", "");
    String candidate = textBeginnings.ceiling(prefix);
    return candidate != null && candidate.startsWith(prefix);
  }

  /** Returns the sender's labelled quotes in {@code prompt}. */
  List<String> listQuotes(String prompt) {
    return hasLabel(prompt)
        ? Stream.of(reply, listedMessage)
            .flatMap(pattern -> pattern.matcher(prompt).results())
            .map(quote -> quote.group().strip())
            .toList()
        : List.of();
  }

  /** Returns the number of the sender's attachments that a reply with {@code context} includes. */
  int countQuotedFiles(String context) {
    return reply
        .matcher(context)
        .results()
        .map(quote -> quote.group("files"))
        .filter(Objects::nonNull)
        .mapToInt(names -> names.split(", ", -1).length)
        .sum();
  }

  String redactText(String text) {
    String remainder = text;
    if (hasLabel(text)) {
      remainder = countQuotedFiles(text) > 0 ? TRANSCRIPT.matcher(text).replaceAll("") : text;
      remainder =
          reply
              .matcher(remainder)
              .replaceAll(quote -> learnQuote(quote, "[In reply to an erased message]"));
      remainder = listedMessage.matcher(remainder).replaceAll(quote -> learnQuote(quote, ""));
    }
    remainder = sender.removeFrom(removeLines(remainder));
    return identifiers.isEmpty()
        ? remainder
        : WORD.matcher(remainder)
            .replaceAll(word -> identifiers.contains(word.group()) ? SenderMention.ERASED : "$0");
  }

  private boolean hasLabel(String text) {
    return text.contains(sender.getLabel()) || text.contains(sender.getReplyLabel());
  }

  private String learnQuote(MatchResult quote, String replacement) {
    addText(quote.group("text").replaceAll("\\A(: |, quoted below])|]\\z", ""));
    addLabel(quote.group("label"));
    return replacement;
  }

  /** Adds the sender's name and id as a line, but not as words, which other ids could equal. */
  void addLabel(String label) {
    if (label.length() >= MIN_LINE_LENGTH) {
      linesByPrefix
          .computeIfAbsent(label.substring(0, MIN_LINE_LENGTH), _ -> new TreeSet<>())
          .add(label);
    }
  }

  private String removeLines(String text) {
    var result = new StringBuilder();
    int index = 0;
    while (index < text.length()) {
      int matchLength = measureMatch(text, index);
      if (matchLength == 0) {
        result.append(text.charAt(index++));
      } else {
        result.append(SenderMention.ERASED);
        index += matchLength;
      }
    }
    return result.toString();
  }

  /** Returns the length of the sender's line that starts at {@code start}, or 0 if none does. */
  private int measureMatch(String text, int start) {
    int end = start + MIN_LINE_LENGTH;
    NavigableSet<String> lines =
        end > text.length() ? null : linesByPrefix.get(text.substring(start, end));
    if (lines == null) {
      return 0;
    }
    int longestMatch = 0;
    for (int length = MIN_LINE_LENGTH;
        length <= MIN_PREFIX_LENGTH && start + length <= text.length();
        length++) {
      longestMatch = lines.contains(text.substring(start, start + length)) ? length : longestMatch;
    }
    int prefixLength = measureCommonPrefix(lines, text, start);
    return prefixLength >= MIN_PREFIX_LENGTH ? prefixLength : longestMatch;
  }

  /**
   * Returns the longest common prefix of the text at {@code start} with any of {@code lines}, which
   * is that with a neighbour in their order.
   */
  private static int measureCommonPrefix(NavigableSet<String> lines, String text, int start) {
    for (int probeLength = 2 * MIN_PREFIX_LENGTH; ; probeLength *= 2) {
      String probe = text.substring(start, Math.min(text.length(), start + probeLength));
      int length =
          Math.max(
              countEqualCharacters(lines.floor(probe), probe),
              countEqualCharacters(lines.ceiling(probe), probe));
      if (length < probeLength) {
        return length;
      }
    }
  }

  private static int countEqualCharacters(@Nullable String line, String probe) {
    int length = 0;
    while (line != null
        && length < Math.min(line.length(), probe.length())
        && line.charAt(length) == probe.charAt(length)) {
      length++;
    }
    return length;
  }
}
