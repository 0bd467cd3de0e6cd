package dev.laneway.pipeline.command;

import static java.util.stream.Collectors.joining;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.owner.ApprovalNotices;
import dev.laneway.pipeline.run.ApprovalService;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.ApprovalTable;
import java.util.List;

/**
 * {@code /approve} and {@code /deny}. Both require a request number, so nothing is approved unread.
 */
public final class ApprovalCommands implements ChatCommandSource {
  private final ApprovalService approvals;

  public ApprovalCommands(ApprovalService approvals) {
    this.approvals = approvals;
  }

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of(
            "approve",
            "[number]",
            "Allow what an agent asked for",
            invocation -> handleDecision(invocation, true)),
        ChatCommand.of(
            "deny",
            "[number]",
            "Refuse what an agent asked for",
            invocation -> handleDecision(invocation, false)));
  }

  private ChatCommand.Reply handleDecision(ChatCommand.Invocation invocation, boolean approved) {
    if (!invocation.source().role().isOwner()) {
      return invocation.createOwnersOnlyReply("Deciding an agent's request");
    }
    String code = invocation.arguments();
    if (code.isEmpty()) {
      return new ChatCommand.Reply(describePending(invocation));
    }
    if (code.matches("\\d{1,18}")
        && approvals.decide(
            invocation.transaction(),
            Long.parseLong(code),
            approved,
            invocation.source().senderId())) {
      return new ChatCommand.Reply(approved ? "Approved." : "Denied.");
    }
    return new ChatCommand.Reply(
        "No request %s is waiting; it may have expired.".formatted(Excerpts.toCodeSpan(code)));
  }

  private String describePending(ChatCommand.Invocation invocation) {
    List<ApprovalTable.Row> pending = approvals.listPending(invocation.transaction());
    if (pending.isEmpty()) {
      return "No request is waiting.";
    }
    return invocation.source().isGroup()
        ? "Requests are shown only in private. Add the request's number to decide it here."
        : pending.stream().map(ApprovalNotices::formatRequest).collect(joining("\n\n"));
  }
}
