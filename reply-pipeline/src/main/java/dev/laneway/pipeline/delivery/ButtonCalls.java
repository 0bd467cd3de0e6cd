package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.ButtonMenuTable;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.Store;
import java.util.List;
import java.util.Optional;

/**
 * The platform calls for outbox rows with buttons. Methods with an outlet parameter call plugin
 * code, so they must not run on the writer thread.
 */
final class ButtonCalls {
  private ButtonCalls() {}

  static List<Chunk> renderText(ConfiguredOutlet outlet, String markdown) {
    int buttonTextLimit =
        outlet.delegate().buttons().map(ButtonOutlet::getTextLimit).orElse(Integer.MAX_VALUE);
    return outlet.render(markdown, Math.min(outlet.getTextLimit(), buttonTextLimit));
  }

  /** Sends only the text if the menu was closed in the meantime. */
  static String sendMessage(
      ConfiguredOutlet outlet,
      Store store,
      OutboxRow row,
      Envelope envelope,
      Payload.WithButtons payload)
      throws ChannelException, InterruptedException {
    Chunk chunk = ((Payload.Text) payload.content()).chunk();
    Optional<ButtonOutlet> buttonOutlet = outlet.delegate().buttons();
    Optional<ButtonMenuTable.Row> menu =
        store
            .read(tables -> tables.buttonMenus().find(payload.menuId()))
            .filter(ButtonMenuTable.Row::open);
    List<Button> buttons =
        buttonOutlet.isEmpty() || menu.isEmpty()
            ? List.of()
            : menu.get().toButtons().stream()
                .limit(buttonOutlet.get().getMaxButtonCount())
                .toList();
    return ReplyPaths.sendText(outlet.delegate(), store, row, envelope, chunk, buttons);
  }

  /** Removes the buttons of a closed menu, or its whole message if the menu is temporary. */
  static String removeButtons(ConfiguredOutlet outlet, Store store, String menuId)
      throws ChannelException, InterruptedException {
    ButtonMenuTable.Row menu = store.read(tables -> tables.buttonMenus().find(menuId)).orElse(null);
    OutboxRow sent =
        menu == null
            ? null
            : store.read(tables -> tables.outbox().find(menu.outboxRowNumber())).orElse(null);
    Optional<ButtonOutlet> buttonOutlet = outlet.delegate().buttons();
    if (menu != null
        && sent != null
        && sent.payload()
            instanceof Payload.WithButtons(Payload.Text(Chunk chunk), String sentMenuId)
        && sentMenuId.equals(menuId)
        && !sent.status().platformId().isEmpty()) {
      if (menu.menu().temporary() && outlet.hasCapability(Capability.EDITS)) {
        outlet.delegate().delete(sent.address(), sent.status().platformId());
      } else if (buttonOutlet.isPresent()) {
        buttonOutlet.get().removeButtons(sent.address(), sent.status().platformId(), chunk);
      }
    }
    return "";
  }

  /**
   * Returns what replaces a message with buttons after {@code failure}: its plain text if the
   * markup was rejected, or else the text without buttons. Returns empty if the payload stays.
   */
  static Optional<Payload> findFallback(Payload payload, Failure failure) {
    if (!(payload instanceof Payload.WithButtons(Payload.Text text, String menuId))) {
      return Optional.empty();
    }
    return switch (failure) {
      case Failure.BadFormat _ when text.chunk().formatted() != null ->
          Optional.of(
              new Payload.WithButtons(
                  new Payload.Text(Chunk.ofPlain(text.chunk().plain())), menuId));
      case Failure.BadFormat _, Failure.Rejected _ -> Optional.of(text);
      default -> Optional.empty();
    };
  }
}
