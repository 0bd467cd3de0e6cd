package dev.laneway.slack;

import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.support.ButtonLabels;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an append-only Slack stream displays, and the chunks that bring it up to date.
 *
 * @param segment the sent part of the model's current text
 * @param length the number of characters in the whole stream
 * @param runningTool the title of the task card that is in progress, if any
 * @param taskCount the number of task cards
 * @param diverged true if the stream contains text that the model has since replaced
 */
record StreamProgress(
    String segment, int length, @Nullable String runningTool, int taskCount, boolean diverged) {
  static final StreamProgress EMPTY = new StreamProgress("", 0, null, 0, false);

  /** Below Slack's 12,000 characters, which also count the inserted zero-width spaces. */
  private static final int MAX_LENGTH = 8000;

  private static final int MAX_TITLE_LENGTH = 200;

  /** The first character of a mention, or of an image whose URL Slack could fetch. */
  private static final Pattern ACTIVE_MARKUP =
      Pattern.compile("(?i)<(?=[@!#])|@(?=here|channel|everyone)|!(?=\\[)");

  /** A suffix that later text could complete to {@code ACTIVE_MARKUP} or to a surrogate pair. */
  private static final Pattern UNDECIDED_SUFFIX =
      Pattern.compile("(?i)(?:<!?|!|<?@[a-z]{0,7}|\\p{Cs})\\z");

  /**
   * Syntax that the gateway's renderer converts or protects and Slack's does not: HTML, LaTeX,
   * identifiers.
   */
  private static final Pattern NEEDS_RENDERING =
      Pattern.compile("[<$\\\\]|__|\\w\\*\\w|\\*\\*[^\\x00-\\x7F]|[^\\x00-\\x7F]\\*\\*");

  /**
   * An element of the {@code chunks} argument. A stream cannot mix it with {@code markdown_text}.
   */
  record StreamChunk(
      String type,
      @Nullable String text,
      @Nullable String id,
      @Nullable String title,
      @Nullable String status) {
    static StreamChunk ofText(String markdown) {
      return new StreamChunk("markdown_text", disableMentions(markdown), null, null, null);
    }

    static StreamChunk ofTask(int number, String tool, String status) {
      return new StreamChunk(
          "task_update",
          null,
          "tool-" + number,
          disableMentions(ButtonLabels.truncateLabel(tool, MAX_TITLE_LENGTH)),
          status);
    }
  }

  /** The chunks to append, and the progress once Slack has accepted them. */
  record Delta(List<StreamChunk> chunks, StreamProgress result) {}

  private static String disableMentions(String text) {
    return ACTIVE_MARKUP.matcher(text).replaceAll("$0\u200b");
  }

  Delta advanceTo(DraftContent content) {
    String markdown = content.markdown();
    boolean restarted = !markdown.startsWith(segment);
    String sent = restarted ? "" : segment;
    String separator = restarted ? "\n\n" : "";
    int capacity = Math.max(0, MAX_LENGTH - length - separator.length());
    String unsent =
        markdown.substring(sent.length(), Math.min(markdown.length(), sent.length() + capacity));
    String addition = UNDECIDED_SUFFIX.matcher(unsent).replaceFirst("");

    List<StreamChunk> chunks = new ArrayList<>();
    boolean toolChanged = !Objects.equals(runningTool, content.runningTool());
    if (toolChanged && runningTool != null) {
      chunks.add(StreamChunk.ofTask(taskCount, runningTool, "complete"));
    }
    String appended = capacity == 0 ? "" : separator + addition;
    if (!appended.isEmpty()) {
      chunks.add(StreamChunk.ofText(appended));
    }
    int newTaskCount = taskCount;
    if (toolChanged && content.runningTool() != null) {
      chunks.add(StreamChunk.ofTask(++newTaskCount, content.runningTool(), "in_progress"));
    }
    if (chunks.isEmpty() && length == 0 && taskCount == 0) {
      // A stream that starts without chunks rejects them later.
      appended = "\n";
      chunks.add(StreamChunk.ofText(appended));
    }
    return new Delta(
        chunks,
        new StreamProgress(
            sent + addition,
            length + appended.length(),
            content.runningTool(),
            newTaskCount,
            diverged || restarted));
  }

  /**
   * Returns the chunks that make the stream display exactly {@code answer}, or empty if its text
   * must be replaced.
   */
  Optional<List<StreamChunk>> findRemainder(String answer) {
    if (diverged
        || taskCount > 0
        || answer.length() > MAX_LENGTH
        || ACTIVE_MARKUP.matcher(answer).find()
        || NEEDS_RENDERING.matcher(answer).find()) {
      return Optional.empty();
    }
    if (answer.startsWith(segment)) {
      String remainder = answer.substring(segment.length());
      return Optional.of(remainder.isEmpty() ? List.of() : List.of(StreamChunk.ofText(remainder)));
    }
    return answer.equals(segment.stripTrailing()) ? Optional.of(List.of()) : Optional.empty();
  }
}
