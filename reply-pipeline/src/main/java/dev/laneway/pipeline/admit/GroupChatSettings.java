package dev.laneway.pipeline.admit;

import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.api.settings.ToolPolicy;
import dev.laneway.plugin.agent.ChatInstructions;
import dev.laneway.store.model.MessageSource;
import java.util.List;

/**
 * The effective settings of a group chat or topic, other than its access rules.
 *
 * @param historyLimit the maximum number of context messages
 * @param tools applies in addition to the agent's policy
 */
public record GroupChatSettings(int historyLimit, ChatInstructions instructions, ToolPolicy tools) {
  /** The settings of a private chat. */
  public static final GroupChatSettings NONE =
      new GroupChatSettings(0, ChatInstructions.NONE, ToolPolicy.UNRESTRICTED);

  /** The settings of a group chat whose account was removed, so that its rules are unknown. */
  public static final GroupChatSettings UNKNOWN =
      new GroupChatSettings(
          0, ChatInstructions.NONE, new ToolPolicy(null, List.of(), List.of(), List.of("*")));

  /** Resolves the settings of the group chat that {@code source} was admitted in. */
  public static GroupChatSettings resolve(
      Transaction transaction,
      PipelineSettings settings,
      ConnectedAccount connected,
      MessageSource source) {
    return AdmissionController.resolveGroupRules(transaction, connected, source)
        .resolveSettings(settings.messages().groupChat().historyLimit());
  }
}
