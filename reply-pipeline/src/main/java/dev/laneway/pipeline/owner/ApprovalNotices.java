package dev.laneway.pipeline.owner;

import static java.util.stream.Collectors.joining;

import dev.laneway.plugin.channel.Button;
import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.model.ButtonMenu;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text and buttons with which owners are asked for an approval. */
public final class ApprovalNotices {
  /** Characters that a client hides, or that reorder or overwrite the text around them. */
  private static final Pattern INVISIBLE_CHARACTER =
      Pattern.compile(
          "[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\x{FE00}-\\x{FE0D}\\x{E0100}-\\x{E01EF}&&[^\\t\\n]]");

  private ApprovalNotices() {}

  /** Formats the request, followed by the commands that decide it. */
  public static String formatRequest(ApprovalTable.Row approval) {
    return "%s\n\nReply `/approve %d` or `/deny %d`."
        .formatted(formatTitle(approval), approval.id(), approval.id());
  }

  static ButtonMenu createMenu(ApprovalTable.Row approval) {
    return new ButtonMenu(
        formatTopic(approval.id()),
        formatTitle(approval),
        List.of(
            new ButtonMenu.Option("Approve", "/approve " + approval.id(), Button.Style.PRIMARY),
            new ButtonMenu.Option("Deny", "/deny " + approval.id(), Button.Style.DANGER)),
        approval.expiresAt());
  }

  static String formatTopic(long approvalId) {
    return "approval:" + approvalId;
  }

  /** Replaces each invisible character of {@code text} with its JSON escape sequence. */
  static String escapeInvisibleCharacters(String text) {
    return INVISIBLE_CHARACTER
        .matcher(text)
        .replaceAll(match ->
            Matcher.quoteReplacement(
                match.group().chars().mapToObj("\\u%04x"::formatted).collect(joining())));
  }

  /** All untrusted text is in a code block, so that it cannot imitate the gateway's. */
  private static String formatTitle(ApprovalTable.Row approval) {
    ApprovalTable.Request request = approval.request();
    String action =
        request.tool().isEmpty()
            ? request.text()
            : "Tool: %s\nArguments: %s".formatted(request.tool(), request.text());
    String details =
        "Requester: %s\nSession: %s\n%s"
            .formatted(approval.requester(), approval.sessionKey(), action);
    return escapeInvisibleCharacters(details)
        .lines()
        .map(line -> "    " + line)
        .collect(joining("\n", "The agent asks for permission:\n\n", ""));
  }
}
