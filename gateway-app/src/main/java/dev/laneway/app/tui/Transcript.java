package dev.laneway.app.tui;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.PlainDialect;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jline.utils.AttributedString;

/**
 * Renders one session. Final lines are printed once; mutable state is drawn by {@link
 * #renderLiveArea}. Duplicate events are ignored.
 */
final class Transcript {
  private static final int MAX_LISTED_MESSAGES = 5;

  /** The maximum number of trailing characters shown of an incomplete, unbreakable line. */
  private static final int MAX_LIVE_LINE_LENGTH = 400;

  private final Consumer<AttributedString> printer;
  private final WordWrapper wrapper;
  private final TreeMap<Long, JsonNode> unfinishedMessages = new TreeMap<>();
  private final Set<Long> finishedMessageNumbers = new HashSet<>();
  private final Set<Long> failedMessageNumbers = new HashSet<>();
  private final StringBuilder streamedText = new StringBuilder();
  private boolean opened;
  private long position;
  private String mode = "";
  private String activeTool = "";

  /** The length of the prefix of {@link #streamedText} that has been printed. */
  private int printedLength;

  Transcript(Consumer<AttributedString> printer, IntSupplier columns) {
    this.wrapper = new WordWrapper(columns);
    this.printer = printer;
  }

  /** Applies the response of {@code session.open}, initially and after each reconnection. */
  void applySnapshot(JsonNode snapshot) {
    JsonNode entries = snapshot.path("entries");
    long skippedCount = entries.path(0).path("position").asLong(1) - position - 1;
    if (skippedCount > 0) {
      printText(
          TuiStyle.FAINT, "(" + skippedCount + " earlier entries: see `laneway sessions show`)");
    }
    entries.forEach(this::handleEntry);
    unfinishedMessages.clear();
    for (JsonNode message : snapshot.path("messages")) {
      if (!opened && message.has("outcome")) {
        finishedMessageNumbers.add(message.path("number").asLong());
      }
      handleMessage(message);
    }
    opened = true;
    activeTool = "";
    mode = snapshot.at("/settings/mode/value").asText();
    if (snapshot.has("draft")) {
      handleDelta(0, snapshot.at("/draft/text").asText());
    }
  }

  void handleEvent(JsonNode event) {
    switch (event.path("type").asText()) {
      case "entry" -> handleEntry(event.path("entry"));
      case "message" -> handleMessage(event.path("message"));
      case "delta" -> handleDelta(event.path("offset").asInt(), event.path("text").asText());
      case "tool" -> activeTool = event.path("tool").asText();
      case "notice" -> printText(TuiStyle.WAITING, event.path("text").asText());
      default -> {}
    }
  }

  long getPosition() {
    return position;
  }

  private void handleEntry(JsonNode entry) {
    if (entry.path("position").asLong() <= position) {
      return;
    }
    position = entry.path("position").asLong();
    String text = entry.path("text").asText();
    switch (entry.path("kind").asText()) {
      case "user" -> printUserMessage(text);
      case "assistant" -> printFinalAnswer(text);
      case "unfinished" -> {
        if (!text.isEmpty()) {
          printFinalAnswer(text);
          printText(TuiStyle.FAINT, "(interrupted)");
        }
      }
      case "tool", "failed_tool" -> {
        boolean failed = entry.path("kind").asText().equals("failed_tool");
        printText(
            TuiStyle.FAINT, "⚙ " + Excerpts.truncateToLine(text, 60) + (failed ? " failed" : ""));
        activeTool = "";
      }
      case "reset" -> printText(TuiStyle.FAINT, "── session reset ──");
      default -> printText(TuiStyle.FAINT, "── earlier messages were compacted ──");
    }
    entry
        .path("files")
        .forEach(file ->
            printText(
                TuiStyle.FAINT,
                "[file " + Excerpts.truncateToLine(file.path("name").asText(), 80) + "]"));
  }

  private void handleMessage(JsonNode message) {
    long number = message.path("number").asLong();
    if (message.path("outcome").asText().equals("failed")) {
      failedMessageNumbers.add(number);
    }
    if (!message.has("outcome")) {
      if (failedMessageNumbers.remove(number)) {
        // A retry reopened it.
        finishedMessageNumbers.remove(number);
      }
      if (!finishedMessageNumbers.contains(number)) {
        unfinishedMessages.put(number, message);
      }
      return;
    }
    unfinishedMessages.remove(number);
    if (!finishedMessageNumbers.add(number)) {
      return;
    }
    String notice = message.path("notice").asText();
    switch (message.path("outcome").asText()) {
      case "answered" -> printText(TuiStyle.FAINT, notice);
      case "handled" -> {
        printUserMessage(message.path("text").asText());
        Markdown.render(notice, new PlainDialect(), Integer.MAX_VALUE)
            .forEach(chunk -> printText(TuiStyle.PLAIN, chunk.plain()));
      }
      default ->
          printText(
              TuiStyle.ERROR,
              "✗ %s “%s”: %s"
                  .formatted(
                      message.path("outcome").asText(),
                      Excerpts.truncateToLine(message.path("text").asText(), 30),
                      message.path("reason").asText()));
    }
  }

  /**
   * Applies streamed text at {@code offset}. After a gap, deltas are ignored until the history
   * entry arrives.
   */
  private void handleDelta(int offset, String text) {
    if (offset > streamedText.length()) {
      return;
    }
    activeTool = "";
    int commonPrefixLength = 0;
    while (commonPrefixLength < text.length()
        && offset + commonPrefixLength < streamedText.length()
        && streamedText.charAt(offset + commonPrefixLength) == text.charAt(commonPrefixLength)) {
      commonPrefixLength++;
    }
    if (commonPrefixLength < text.length()) {
      truncateStreamedText(offset + commonPrefixLength);
      streamedText.append(text, commonPrefixLength, text.length());
    }
    String unprinted = wrapper.wrap(streamedText.substring(printedLength));
    int end = unprinted.lastIndexOf('\n');
    if (end >= 0) {
      printer.accept(TuiStyle.PLAIN.apply(unprinted.substring(0, end).replace("\r", "")));
      printedLength += end + 1;
    }
  }

  /**
   * Truncates the text to {@code length}. Printed text cannot be erased, so truncating it restarts
   * the answer.
   */
  private void truncateStreamedText(int length) {
    if (length < printedLength) {
      printText(TuiStyle.FAINT, "(answer restarted)");
      printedLength = 0;
      wrapper.reset();
    }
    streamedText.setLength(length);
  }

  private void printFinalAnswer(String text) {
    String printedText = streamedText.substring(0, printedLength).stripLeading();
    String fullText = text.strip();
    if (fullText.startsWith(printedText)) {
      printText(TuiStyle.PLAIN, wrapper.wrap(fullText.substring(printedText.length())));
    } else if (!fullText.equals(printedText.strip())) {
      truncateStreamedText(0);
      printText(TuiStyle.PLAIN, wrapper.wrap(fullText));
    }
    streamedText.setLength(0);
    wrapper.reset();
    printedLength = 0;
  }

  private void printUserMessage(String text) {
    printText(TuiStyle.USER, "\n› " + text.replace("\n", "\n  "));
  }

  private void printText(TuiStyle style, String text) {
    if (!text.isEmpty()) {
      printer.accept(style.apply(text));
    }
  }

  /** Returns the incomplete streamed line and the queued messages. */
  List<AttributedString> renderLiveArea() {
    List<AttributedString> lines = new ArrayList<>();
    if (isRunning() && printedLength < streamedText.length()) {
      lines.add(
          TuiStyle.PLAIN.apply(
              streamedText.substring(
                  Math.max(printedLength, streamedText.length() - MAX_LIVE_LINE_LENGTH))));
    }
    lines.add(AttributedString.EMPTY);
    List<JsonNode> waiting =
        unfinishedMessages.values().stream().filter(message -> !isInRun(message)).toList();
    for (int i = 0; i < Math.min(waiting.size(), MAX_LISTED_MESSAGES); i++) {
      JsonNode message = waiting.get(i);
      lines.add(
          TuiStyle.WAITING.apply(
              "  %d. %s (%s, %s)"
                  .formatted(
                      i + 1,
                      Excerpts.truncateToLine(message.path("text").asText(), 50),
                      message.path("phase").asText(),
                      message.path("mode").asText())));
    }
    if (waiting.size() > MAX_LISTED_MESSAGES) {
      lines.add(
          TuiStyle.WAITING.apply("  and " + (waiting.size() - MAX_LISTED_MESSAGES) + " more"));
    }
    return lines;
  }

  /** Returns the queue mode and the current activity, for the status line. */
  String formatState() {
    String activity =
        !isRunning()
            ? "waiting"
            : activeTool.isEmpty()
                ? "working"
                : "running " + Excerpts.truncateToLine(activeTool, 30);
    return mode + " · " + (unfinishedMessages.isEmpty() ? "idle" : activity + " · Esc stops");
  }

  private boolean isRunning() {
    return unfinishedMessages.values().stream().anyMatch(Transcript::isInRun);
  }

  private static boolean isInRun(JsonNode message) {
    return Set.of("running", "steered").contains(message.path("phase").asText());
  }
}
