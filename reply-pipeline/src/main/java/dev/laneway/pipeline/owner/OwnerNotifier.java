package dev.laneway.pipeline.owner;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.delivery.ButtonService;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.function.Supplier;

/** Sends requests to owners in their private chats. */
public final class OwnerNotifier {
  private final ButtonService buttons;
  private final SessionEventBus events;
  private final Supplier<PipelineSettings> settings;

  public OwnerNotifier(
      ButtonService buttons, SessionEventBus events, Supplier<PipelineSettings> settings) {
    this.buttons = buttons;
    this.events = events;
    this.settings = settings;
  }

  /** Returns the latest private message of each owner who has sent one. */
  public List<StoredMessage> listOwnerChats(Transaction transaction) {
    return OwnerChats.listMessages(transaction.tables(), settings.get().commands());
  }

  /** Sends {@code markdown} with {@code menu} to the chat of each of {@code ownerChats}. */
  public void sendRequest(
      Transaction transaction, List<StoredMessage> ownerChats, String markdown, ButtonMenu menu) {
    for (StoredMessage chat : ownerChats) {
      buttons.sendNotice(
          transaction,
          new DeliveryTarget(chat.sessionKey(), 0, chat.source(), false),
          markdown,
          menu);
      events.publish(transaction, new SessionEvent.Notice(chat.sessionKey(), markdown));
    }
  }

  /** Removes the buttons of a request that is decided or obsolete. */
  public void closeRequest(Transaction transaction, String topic) {
    buttons.closeTopic(transaction, topic);
  }
}
