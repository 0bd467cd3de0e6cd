package dev.laneway.fakes.slack;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;

/** Validates the Block Kit blocks of a message with buttons. */
final class FakeSlackBlocks {
  private FakeSlackBlocks() {}

  static JsonNode validateBlocks(JsonNode blocks) {
    for (JsonNode block : blocks) {
      JsonNode text = block.path("text");
      boolean valid =
          switch (block.path("type").asText()) {
            // Slack parses mentions in mrkdwn unless it is verbatim.
            case "section" ->
                hasLength(text.path("text"), 3000)
                    && (text.path("type").asText().equals("plain_text")
                        || text.path("verbatim").asBoolean());
            case "actions" -> areValidButtons(block.path("elements"));
            default -> false;
          };
      WebApiError.require(valid, "invalid_blocks");
    }
    return blocks;
  }

  private static boolean areValidButtons(JsonNode elements) {
    return !elements.isEmpty()
        && elements.size() <= 25
        && Set.copyOf(elements.findValuesAsText("action_id")).size() == elements.size()
        && elements
            .valueStream()
            .allMatch(button ->
                button.path("type").asText().equals("button")
                    && hasLength(button.at("/text/text"), 75)
                    && hasLength(button.path("value"), 2000)
                    && button.path("style").asText("primary").matches("primary|danger"));
  }

  private static boolean hasLength(JsonNode text, int maxLength) {
    return !text.asText().isEmpty() && text.asText().length() <= maxLength;
  }

  static List<FakeSlack.SlackButton> listButtons(JsonNode message) {
    return message
        .path("blocks")
        .valueStream()
        .flatMap(block ->
            block
                .path("elements")
                .valueStream()
                .map(button ->
                    new FakeSlack.SlackButton(
                        block.path("block_id").asText(),
                        button.path("value").asText(),
                        button.at("/text/text").asText(),
                        button.path("style").asText())))
        .toList();
  }
}
