package dev.laneway.store.model;

import dev.laneway.plugin.channel.Button;
import java.time.Instant;
import java.util.List;

/**
 * The buttons that accompany a notice. Each stands for a chat command.
 *
 * @param topic identifies what the buttons decide; all menus of a topic are closed together
 * @param title the Markdown that a client without platform messages displays above the buttons
 * @param senderId the only sender besides owners who may press a button; empty if the commands
 *     authorize their senders themselves
 * @param temporary true if the notice is deleted when the menu is closed
 */
public record ButtonMenu(
    String topic,
    String title,
    List<Option> options,
    String senderId,
    Instant expiresAt,
    boolean temporary) {
  /** A button whose press is stored as {@code command}, such as {@code /approve 7}. */
  public record Option(String label, String command, Button.Style style) {
    public Option(String label, String command) {
      this(label, command, Button.Style.DEFAULT);
    }
  }

  /** Creates a menu that every sender may press, under a notice that is never deleted. */
  public ButtonMenu(String topic, String title, List<Option> options, Instant expiresAt) {
    this(topic, title, options, "", expiresAt, false);
  }
}
