package dev.laneway.pipeline.session;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.text.Excerpts;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Formats other people's messages for the model, delimited so that their text cannot end the quote.
 */
public final class QuoteFormatter {
  public static final String OMITTED_REPLY =
      "[In reply to someone who is not allowed to write to you; their words are left out]";

  private static final int MAX_NAME_LENGTH = 100;
  private static final int MAX_NAME_COUNT = 10;
  private static final Pattern NEEDS_FENCE = Pattern.compile("[\\v\\[\\]]");
  private static final Pattern BACKTICKS = Pattern.compile("`+");

  private QuoteFormatter() {}

  /**
   * Formats the message that is replied to, verbatim up to {@code maxLength} characters.
   *
   * @param attachmentCapacity how many of its attachments the model receives
   */
  public static String formatReply(
      InboundMessage.Quote quote, int maxLength, int attachmentCapacity) {
    String author =
        quote.ours()
            ? "you"
            : PromptFormatter.formatSender(quote.sender().name(), quote.sender().id());
    String text = truncateText(quote.text(), maxLength);
    String reply =
        text.isBlank()
            ? "[In reply to " + author + "]"
            : NEEDS_FENCE.matcher(text).find()
                ? "[In reply to " + author + ", quoted below]\n" + fenceText(text)
                : "[In reply to " + author + ": " + text + "]";
    if (quote.attachments().isEmpty()) {
      return reply;
    }
    return reply
        + "\n[Attached to that message: "
        + formatAttachmentNames(quote.attachments())
        + (quote.attachments().size() > attachmentCapacity
            ? "; only the first " + attachmentCapacity + " are included]"
            : "]");
  }

  /** Wraps {@code text} in a code fence that is longer than any run of backticks in it. */
  public static String fenceText(String text) {
    int longestRun =
        BACKTICKS.matcher(text).results().mapToInt(run -> run.end() - run.start()).max().orElse(0);
    String fence = "`".repeat(Math.max(3, longestRun + 1));
    return fence + "\n" + text + "\n" + fence;
  }

  /**
   * Returns the first {@code maxLength} characters of {@code text}, with a notice if it is longer.
   */
  public static String truncateText(String text, int maxLength) {
    if (text.length() <= maxLength) {
      return text;
    }
    int end = Character.isLowSurrogate(text.charAt(maxLength)) ? maxLength - 1 : maxLength;
    return text.substring(0, end)
        + "\n["
        + (text.length() - end)
        + " more characters are left out]";
  }

  public static String formatAttachmentNames(List<? extends Attachment> attachments) {
    return attachments.stream()
        .limit(MAX_NAME_COUNT)
        .map(attachment ->
            switch (attachment) {
              case Attachment.Inline(FileData file) -> file.name();
              case Attachment.Remote remote -> remote.name();
            })
        .map(name -> name.isBlank() ? "file" : formatLabel(name))
        .collect(Collectors.joining(", "));
  }

  /** Reduces a user-controlled name to one short line without brackets. */
  public static String formatLabel(String name) {
    return Excerpts.truncateToLine(NEEDS_FENCE.matcher(name).replaceAll(" "), MAX_NAME_LENGTH);
  }
}
