package dev.laneway.pipeline.command;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.delivery.ButtonService;
import dev.laneway.plugin.channel.Button;
import dev.laneway.store.model.ButtonMenu;
import java.time.Duration;
import java.util.List;

/** The buttons that choose the argument of a command that stores a session setting. */
public final class Pickers {
  private static final Duration TTL = Duration.ofHours(1);

  /** Bounds a stored menu. The reply's text lists all values. */
  private static final int MAX_OPTIONS = 25;

  private final ButtonService buttons;

  public Pickers(ButtonService buttons) {
    this.buttons = buttons;
  }

  /**
   * Replies with one button per value, which replace the session's earlier ones for {@code
   * command}.
   */
  ChatCommand.Result createReply(
      ChatCommand.Invocation invocation,
      String command,
      String text,
      List<String> values,
      String currentValue) {
    closePicker(invocation, command);
    List<ButtonMenu.Option> options =
        values.stream()
            .limit(MAX_OPTIONS)
            .map(value ->
                new ButtonMenu.Option(
                    value,
                    "/" + command + " " + value,
                    value.equals(currentValue) ? Button.Style.PRIMARY : Button.Style.DEFAULT))
            .toList();
    return new ChatCommand.MenuReply(
        text,
        new ButtonMenu(
            formatTopic(invocation, command),
            "Choose a value for `/" + command + "`.",
            options,
            invocation.transaction().now().plus(TTL)));
  }

  void closePicker(ChatCommand.Invocation invocation, String command) {
    buttons.closeTopic(invocation.transaction(), formatTopic(invocation, command));
  }

  private static String formatTopic(ChatCommand.Invocation invocation, String command) {
    return command + ":" + invocation.session().key();
  }
}
