package dev.laneway.whatsapp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.text.Excerpts;
import java.util.List;
import java.util.Optional;

/** The JSON of messages with reply buttons or a list, and of the replies to them. */
final class InteractiveMessages {
  static final int MAX_BODY_LENGTH = 1024;
  static final int MAX_LIST_ROWS = 10;

  private static final int MAX_REPLY_BUTTONS = 3;
  private static final int MAX_BUTTON_TITLE_LENGTH = 20;
  private static final int MAX_ROW_TITLE_LENGTH = 24;
  private static final int MAX_ROW_DESCRIPTION_LENGTH = 72;

  /** Distinguishes the gateway's buttons from those that another app sends from the same number. */
  private static final String ID_PREFIX = "laneway:";

  private InteractiveMessages() {}

  /** Fills {@code interactive} with reply buttons if they fit, and otherwise with a list. */
  static void writeContent(ObjectNode interactive, String body, List<Button> buttons) {
    boolean fitsReplyButtons =
        buttons.size() <= MAX_REPLY_BUTTONS
            && buttons.stream()
                .allMatch(button -> button.label().length() <= MAX_BUTTON_TITLE_LENGTH);
    interactive
        .put("type", fitsReplyButtons ? "button" : "list")
        .putObject("body")
        .put("text", body);
    ObjectNode action = interactive.putObject("action");
    if (fitsReplyButtons) {
      ArrayNode replies = action.putArray("buttons");
      buttons.forEach(button ->
          replies
              .addObject()
              .put("type", "reply")
              .putObject("reply")
              .put("id", ID_PREFIX + button.id())
              .put("title", button.label()));
    } else {
      ArrayNode rows =
          action.put("button", "Choose").putArray("sections").addObject().putArray("rows");
      buttons.forEach(button -> writeRow(rows.addObject(), button));
    }
  }

  private static void writeRow(ObjectNode row, Button button) {
    // One character is reserved for the ellipsis.
    row.put("id", ID_PREFIX + button.id())
        .put("title", Excerpts.truncateToLine(button.label(), MAX_ROW_TITLE_LENGTH - 1));
    if (button.label().length() >= MAX_ROW_TITLE_LENGTH) {
      row.put(
          "description", Excerpts.truncateToLine(button.label(), MAX_ROW_DESCRIPTION_LENGTH - 1));
    }
  }

  /** Returns the button id if {@code message} is a reply to one of the gateway's buttons. */
  static Optional<String> findButtonId(JsonNode message) {
    JsonNode interactive = message.path("interactive");
    return Optional.of(interactive.path(interactive.path("type").asText()).path("id").asText())
        .filter(id -> id.startsWith(ID_PREFIX))
        .map(id -> id.substring(ID_PREFIX.length()));
  }
}
