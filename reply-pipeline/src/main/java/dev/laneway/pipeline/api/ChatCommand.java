package dev.laneway.pipeline.api;

import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.queue.Mode;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.QueueOverride;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A chat command. Its action runs in the transaction that stores the command message.
 *
 * @param aliases alternative names
 */
public record ChatCommand(
    CommandInfo info, List<String> aliases, Function<Invocation, Result> action) {

  public static ChatCommand of(
      String name, String arguments, String description, Function<Invocation, Result> action) {
    return new ChatCommand(new CommandInfo(name, arguments, description), List.of(), action);
  }

  public ChatCommand withAliases(String... aliases) {
    return new ChatCommand(info, List.of(aliases), action);
  }

  /**
   * One invocation of a command.
   *
   * @param arguments the text after the command name, without surrounding whitespace
   */
  public record Invocation(
      Transaction transaction, SessionHandle session, MessageSource source, String arguments) {
    /**
     * Returns true if the sender may change session-wide settings: in a direct chat, or as an
     * owner.
     */
    public boolean mayConfigure() {
      return !source.isGroup() || source.role().isOwner();
    }

    /**
     * Returns a reply stating that {@code operation} requires the owner role, and how to obtain
     * that role.
     */
    public Reply createOwnersOnlyReply(String operation) {
      return new Reply(
          "%s is for owners. To become one, ask the gateway's operator to add `%s` to `commands.ownerAllowFrom`."
              .formatted(operation, source.senderId()));
    }
  }

  /** The result of a command. */
  public sealed interface Result {}

  /**
   * The message is stored, and {@code task} then computes its outcome off the writer thread. It
   * must not throw.
   */
  public record Blocking(Supplier<OutcomeRecord> task) implements Result {}

  /** The command is complete, and {@code text} is its Markdown reply. */
  public record Reply(String text) implements Result {}

  /** Like {@link Reply}, with the buttons of {@code menu} where the channel has them. */
  public record MenuReply(String text, ButtonMenu menu) implements Result {}

  /**
   * The message is forwarded to the agent.
   *
   * @param text the text that the agent receives
   * @param inline queue settings for this message only
   * @param ignoresSessionOverride true if the session's stored queue settings do not apply
   * @param notice an immediate notice for the sender; empty if there is none
   */
  public record Prompt(
      String text,
      ExecutionOptions.Kind kind,
      QueueOverride inline,
      boolean ignoresSessionOverride,
      String notice)
      implements Result {
    public static Prompt of(String text) {
      return withMode(null, text);
    }

    public static Prompt withMode(@Nullable Mode mode, String text) {
      return new Prompt(text, ExecutionOptions.Kind.PROMPT, QueueOverride.of(mode), false, "");
    }

    public Prompt withNotice(String notice) {
      return new Prompt(text, kind, inline, ignoresSessionOverride, notice);
    }
  }
}
