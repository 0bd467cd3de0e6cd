package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.channel.Button;
import dev.laneway.store.api.ButtonMenuTable;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.TaskOwner;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Sends notices with buttons, and resolves a press to the command that its button stands for.
 *
 * <p>A press changes nothing by itself. Its command is authorized like a typed one, and the code
 * that applies the command closes the menu's topic, so typing the command removes the buttons too.
 */
public final class ButtonService {
  /** How long a menu is kept after its expiry, for the removal of its buttons. */
  private static final Duration RETENTION = ChatOutboxQueue.ROW_TTL;

  /** The meaning of a press. */
  public sealed interface Press {
    record Accepted(String command) implements Press {}

    /**
     * A press without effect.
     *
     * @param reason the clause for the message's outcome
     * @param reply the notice for the sender
     */
    record Refused(String reason, String reply) implements Press {}
  }

  private final AccountRegistry accounts;
  private final DeliveryService delivery;
  private final Outbox outbox;
  private final RandomGenerator random;

  public ButtonService(
      AccountRegistry accounts, DeliveryService delivery, Outbox outbox, RandomGenerator random) {
    this.accounts = accounts;
    this.delivery = delivery;
    this.outbox = outbox;
    this.random = random;
  }

  /** Returns true if the account's platform displays buttons under messages. */
  public boolean hasPlatformButtons(AccountId account) {
    return accounts.find(account).filter(connected -> connected.traits().hasButtons()).isPresent();
  }

  /** Like {@link DeliveryService#sendNotice}, with {@code menu} if the channel can display it. */
  public void sendNotice(
      Transaction transaction, DeliveryTarget target, String markdown, ButtonMenu menu) {
    AccountId account = target.source().account();
    if (outbox.isHistoryOnly(account)) {
      storeMenu(transaction, target, menu);
    } else if (hasPlatformButtons(account)) {
      String text =
          CommandSpelling.rewriteCommands(markdown, delivery.getCommandSpellings(account));
      String menuId = storeMenu(transaction, target, menu);
      outbox.enqueue(
          transaction,
          target,
          List.of(new Payload.WithButtons(new Payload.Unrendered(text), menuId)));
    } else {
      delivery.sendNotice(transaction, target, markdown);
    }
  }

  private String storeMenu(Transaction transaction, DeliveryTarget target, ButtonMenu menu) {
    ButtonMenuTable table = transaction.tables().buttonMenus();
    table.deleteExpiredBefore(transaction.now().minus(RETENTION));
    // Random, so that a button that outlives its database matches no menu of another one.
    String id = HexFormat.of().toHexDigits(random.nextLong());
    MessageSource source = target.source();
    table.insert(
        new ButtonMenuTable.Row(
            id,
            target.sessionKey(),
            target.messageNumber(),
            source.account(),
            source.address(),
            menu,
            true,
            0));
    return id;
  }

  /** Deactivates the buttons of {@code topic} in every chat, and enqueues their removal. */
  public void closeTopic(Transaction transaction, String topic) {
    for (ButtonMenuTable.Row row : transaction.tables().buttonMenus().closeTopic(topic)) {
      if (hasPlatformButtons(row.account())) {
        MessageSource source =
            TaskOwner.ofOperator(row.sessionKey(), row.account(), row.address()).source();
        outbox.enqueue(
            transaction,
            new DeliveryTarget(row.sessionKey(), 0, source, false),
            List.of(new Payload.ButtonRemoval(row.id())));
      }
    }
  }

  /** Returns the session whose notice has the button, which can differ from the chat's session. */
  public Optional<String> findSessionKey(
      Transaction transaction, MessageSource source, String buttonId) {
    return findMenu(transaction, source, buttonId).map(ButtonMenuTable.Row::sessionKey);
  }

  public Press resolvePress(Transaction transaction, MessageSource source, String buttonId) {
    ButtonMenuTable.Row row =
        findMenu(transaction, source, buttonId).filter(ButtonMenuTable.Row::open).orElse(null);
    int index =
        row == null ? -1 : row.toButtons().stream().map(Button::id).toList().indexOf(buttonId);
    if (row == null || index < 0 || !row.menu().expiresAt().isAfter(transaction.now())) {
      return new Press.Refused(
          "its button was used, expired or unknown", "That button is no longer active.");
    }
    String senderId = row.menu().senderId();
    if (!senderId.isEmpty() && !senderId.equals(source.senderId()) && !source.role().isOwner()) {
      return new Press.Refused(
          "its button belongs to another sender's message",
          "That button is for the sender of the message, and for owners.");
    }
    return new Press.Accepted(row.menu().options().get(index).command());
  }

  /** A button is valid only in its own chat, because a client can submit any button id. */
  private static Optional<ButtonMenuTable.Row> findMenu(
      Transaction transaction, MessageSource source, String buttonId) {
    return Optional.of(buttonId)
        .filter(id -> id.length() <= Button.MAX_ID_LENGTH)
        .flatMap(
            id -> transaction.tables().buttonMenus().find(ButtonMenuTable.Row.extractMenuId(id)))
        .filter(row -> row.account().equals(source.account()))
        .filter(row -> row.address().chat().equals(source.address().chat()));
  }
}
