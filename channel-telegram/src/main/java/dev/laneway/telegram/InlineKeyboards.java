package dev.laneway.telegram;

import dev.laneway.plugin.channel.Button;
import java.util.List;
import java.util.stream.Gatherers;
import org.telegram.telegrambots.meta.api.objects.replykeyboard.InlineKeyboardMarkup;
import org.telegram.telegrambots.meta.api.objects.replykeyboard.buttons.InlineKeyboardButton;
import org.telegram.telegrambots.meta.api.objects.replykeyboard.buttons.InlineKeyboardRow;

/** Arranges buttons as an inline keyboard. */
final class InlineKeyboards {
  /** Clients divide a row equally and truncate labels. This many characters fit on a phone. */
  private static final int ROW_WIDTH = 32;

  private static final int MAX_ROW_SIZE = 4;

  private InlineKeyboards() {}

  static InlineKeyboardMarkup createKeyboard(List<Button> buttons) {
    int maxLabelLength =
        buttons.stream().mapToInt(button -> button.label().length()).max().orElse(1);
    int rowSize = Math.clamp(ROW_WIDTH / Math.max(1, maxLabelLength), 1, MAX_ROW_SIZE);
    return new InlineKeyboardMarkup(
        buttons.stream()
            .map(InlineKeyboards::toInlineButton)
            .gather(Gatherers.windowFixed(rowSize))
            .map(InlineKeyboardRow::new)
            .toList());
  }

  private static InlineKeyboardButton toInlineButton(Button button) {
    var inlineButton = new InlineKeyboardButton(button.label());
    inlineButton.setCallbackData(button.id());
    inlineButton.setStyle(
        switch (button.style()) {
          case DEFAULT -> null;
          case PRIMARY -> "primary";
          case DANGER -> "danger";
        });
    return inlineButton;
  }
}
