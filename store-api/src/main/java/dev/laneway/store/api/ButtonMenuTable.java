package dev.laneway.store.api;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.ButtonMenu;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The button menus that were sent to chats, which resolve a press to its command. */
public interface ButtonMenuTable {
  /**
   * A menu in one chat.
   *
   * @param id a random alphanumeric string
   * @param messageNumber the number of the message that its notice answers; 0 if there is none
   * @param outboxRowNumber the sent outbox row that displays the buttons; 0 until it is sent
   */
  record Row(
      String id,
      String sessionKey,
      long messageNumber,
      AccountId account,
      Address address,
      ButtonMenu menu,
      boolean open,
      long outboxRowNumber) {
    /** Returns one button per option, in the same order. */
    public List<Button> toButtons() {
      List<ButtonMenu.Option> options = menu.options();
      return IntStream.range(0, options.size())
          .mapToObj(i -> new Button(id + "-" + i, options.get(i).label(), options.get(i).style()))
          .toList();
    }

    /** Returns the id of the menu that {@code buttonId} would belong to. */
    public static String extractMenuId(String buttonId) {
      return buttonId.substring(0, Math.max(0, buttonId.indexOf('-')));
    }
  }

  void insert(Row row);

  Optional<Row> find(String id);

  /** Returns the open menus of a session, including expired ones. */
  List<Row> listOpen(String sessionKey);

  /** Closes the open menus of {@code topic} and returns them. Their titles are erased. */
  List<Row> closeTopic(String topic);

  void updateOutboxRow(String id, long outboxRowNumber);

  void deleteExpiredBefore(Instant cutoff);
}
