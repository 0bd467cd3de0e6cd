package dev.laneway.fakes.load;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Verifies the inbound messages against the replies on the platforms and the gateway's database.
 */
public final class DeliveryVerifier {
  private static final Pattern TOOL_STATUS =
      Pattern.compile("Running `?" + TaggedMessages.TOOL_NAME + "`?…");

  private final List<String> failures = new ArrayList<>();
  private final Map<String, Integer> outcomeCounts = new TreeMap<>();
  private final Map<String, SimulatedChat> addressesByTag;
  private final DatabaseReader database;
  private final Map<String, Integer> displayCounts = new HashMap<>();
  private final Map<String, Set<String>> answersByMessage = new HashMap<>();
  private final Map<String, Integer> unknownResultCounts = new HashMap<>();
  private final Set<String> committedParagraphs = new HashSet<>();
  private final Set<String> streamedParagraphs = new HashSet<>();

  /** The paragraph and message tags of the unsent chunks that a {@code /stop} discarded. */
  private final Set<String> stoppedTags = new HashSet<>();

  private int duplicateCount;
  private int orphanedPreviewCount;

  DeliveryVerifier(
      Map<String, SimulatedChat> addressesByTag,
      DatabaseReader database,
      int totalSentCount,
      List<String> violations) {
    this.addressesByTag = addressesByTag;
    this.database = database;
    failures.addAll(violations);
    readDatabase();
    readChats(totalSentCount);
    checkOutcomes();
    checkAnswers();
  }

  /** Returns a description of each violated delivery guarantee. */
  public List<String> getFailures() {
    return List.copyOf(failures);
  }

  @Override
  public String toString() {
    return "%d messages %s; %d paragraphs repeated, of %d sent with an unknown result; %d stray previews; %d faults"
        .formatted(
            addressesByTag.size(),
            outcomeCounts,
            duplicateCount,
            unknownResultCounts.size(),
            orphanedPreviewCount,
            failures.size());
  }

  private void readDatabase() {
    if (!database.queryValue("PRAGMA integrity_check").equals("ok")) {
      failures.add("PRAGMA integrity_check reports a corrupt database");
    }
    for (List<String> row :
        database.queryRows("SELECT body FROM history WHERE kind = 'assistant'")) {
      List<String> tags = TaggedMessages.findTags(TaggedMessages.PARAGRAPH_TAG, row.getFirst());
      committedParagraphs.addAll(tags);
      if (row.getFirst().contains(TaggedMessages.STREAM_END)) {
        streamedParagraphs.addAll(tags);
      }
    }
    for (List<String> row :
        database.queryRows("SELECT body, unknown_results FROM outbox WHERE unknown_results > 0")) {
      for (String paragraph : TaggedMessages.findTags(TaggedMessages.PARAGRAPH_TAG, row.get(0))) {
        unknownResultCounts.merge(paragraph, Integer.parseInt(row.get(1)), Integer::sum);
      }
    }
    for (List<String> row :
        database.queryRows(
            "SELECT id, state, last_error, body FROM outbox WHERE state <> 'sent'")) {
      if (row.get(2).startsWith("stopped by ")) {
        stoppedTags.addAll(TaggedMessages.findTags(TaggedMessages.PARAGRAPH_TAG, row.get(3)));
        stoppedTags.addAll(TaggedMessages.findTags(TaggedMessages.MESSAGE_TAG, row.get(3)));
      } else {
        failures.add("a chunk was not sent: " + row.subList(0, 3));
      }
    }
  }

  private void readChats(int totalSentCount) {
    int sentToAddressesCount = 0;
    for (SimulatedChat address : Set.copyOf(addressesByTag.values())) {
      List<String> visibleTexts = address.visibleReplies().get();
      sentToAddressesCount += address.name().startsWith("webchat") ? 0 : visibleTexts.size();
      visibleTexts.forEach(text -> checkVisibleText(address, text));
    }
    if (sentToAddressesCount != totalSentCount) {
      failures.add(
          (totalSentCount - sentToAddressesCount)
              + " messages were sent to chats with no inbound message");
    }
  }

  private void checkVisibleText(SimulatedChat address, String text) {
    List<MatchResult> paragraphs = TaggedMessages.PARAGRAPH_TAG.matcher(text).results().toList();
    boolean isCommitted =
        paragraphs.stream().allMatch(match -> committedParagraphs.contains(match.group()));
    if (isPreview(text, paragraphs, isCommitted)) {
      orphanedPreviewCount++;
      // Telegram has neither drafts nor a message lookup in group chats.
      if (!address.name().startsWith("telegram topic")) {
        failures.add(address.name() + " displays a stray preview: " + text);
      }
    } else if (isCommitted) {
      paragraphs.forEach(match -> displayCounts.merge(match.group(), 1, Integer::sum));
    } else {
      failures.add(address.name() + " displays text that is not in the history: " + text);
    }
    for (String tag : TaggedMessages.findTags(TaggedMessages.MESSAGE_TAG, text)) {
      if (!address.equals(addressesByTag.get(tag))) {
        failures.add(
            tag + " was answered in " + address.name() + ", which is not its reply address");
      }
      if (isCommitted) {
        paragraphs.forEach(match ->
            answersByMessage.computeIfAbsent(tag, _ -> new TreeSet<>()).add(match.group(1)));
      }
    }
  }

  /** Returns true if {@code text} is a tool status or an incomplete answer. */
  private boolean isPreview(String text, List<MatchResult> paragraphs, boolean isCommitted) {
    boolean isStreamed =
        paragraphs.stream().anyMatch(match -> streamedParagraphs.contains(match.group()));
    return text.isBlank()
        || TOOL_STATUS.matcher(text).find()
        || ((isStreamed || !isCommitted) && !text.endsWith(TaggedMessages.STREAM_END));
  }

  private void checkOutcomes() {
    Map<String, List<String>> outcomesByTag = new HashMap<>();
    for (List<String> row : database.queryRows("SELECT body, outcome FROM messages")) {
      for (String tag : TaggedMessages.findTags(TaggedMessages.MESSAGE_TAG, row.get(0))) {
        outcomesByTag.computeIfAbsent(tag, _ -> new ArrayList<>()).add(row.get(1));
      }
    }
    addressesByTag.forEach((tag, address) -> {
      List<String> outcomes = outcomesByTag.getOrDefault(tag, List.of());
      Set<String> answers = answersByMessage.getOrDefault(tag, Set.of());
      if (outcomes.size() != 1 || outcomes.getFirst().isEmpty()) {
        failures.add("%s in %s has the outcomes %s".formatted(tag, address.name(), outcomes));
        return;
      }
      outcomeCounts.merge(outcomes.getFirst(), 1, Integer::sum);
      boolean expectsAnswer = outcomes.contains("answered") && !stoppedTags.contains(tag);
      if (answers.size() > 1 || (answers.isEmpty() && expectsAnswer)) {
        failures.add(
            "%s in %s is %s, and has the answers %s"
                .formatted(tag, address.name(), outcomes, answers));
      }
    });
  }

  private void checkAnswers() {
    for (String paragraph : committedParagraphs) {
      int displayCount = displayCounts.getOrDefault(paragraph, 0);
      int unknownResultCount = unknownResultCounts.getOrDefault(paragraph, 0);
      duplicateCount += Math.max(0, displayCount - 1);
      boolean isMissing = displayCount == 0 && !stoppedTags.contains(paragraph);
      if (isMissing || displayCount > 1 + unknownResultCount) {
        failures.add(
            "%s is shown %d times, with %d unknown results"
                .formatted(paragraph, displayCount, unknownResultCount));
      }
    }
  }
}
