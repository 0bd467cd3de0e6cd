package dev.laneway.fakes.whatsapp;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;

/** Reads and validates the {@code interactive} object of a message with reply buttons or a list. */
final class InteractiveContent {
  private InteractiveContent() {}

  /** Returns the objects with {@code id} and {@code title} of all buttons or rows. */
  static List<JsonNode> listChoices(JsonNode content) {
    return isList(content)
        ? content
            .at("/action/sections")
            .valueStream()
            .flatMap(section -> section.path("rows").valueStream())
            .toList()
        : content.at("/action/buttons").valueStream().map(button -> button.path("reply")).toList();
  }

  static boolean isList(JsonNode content) {
    return content.path("type").asText().equals("list");
  }

  /** Returns the name of the first parameter that violates Meta's limits. */
  static Optional<String> findInvalidParameter(JsonNode content) {
    boolean isList = isList(content);
    List<JsonNode> choices = listChoices(content);
    if (!isList && !content.path("type").asText().equals("button")) {
      return Optional.of("interactive.type");
    }
    if (!hasLength(content.at("/body/text"), isList ? 4096 : 1024)) {
      return Optional.of("interactive.body.text");
    }
    if (choices.isEmpty()
        || choices.size() > (isList ? 10 : 3)
        || (isList && !hasLength(content.at("/action/button"), 20))) {
      return Optional.of("interactive.action");
    }
    if (!choices.stream().allMatch(choice -> hasLength(choice.path("id"), isList ? 200 : 256))
        || !areDistinct(choices, "id")) {
      return Optional.of("id");
    }
    if (!choices.stream().allMatch(choice -> hasLength(choice.path("title"), isList ? 24 : 20))
        || !(isList || areDistinct(choices, "title"))) {
      return Optional.of("title");
    }
    return choices.stream()
            .allMatch(
                choice -> !choice.has("description") || hasLength(choice.path("description"), 72))
        ? Optional.empty()
        : Optional.of("description");
  }

  private static boolean hasLength(JsonNode text, int maxLength) {
    return !text.asText().isBlank() && text.asText().codePoints().count() <= maxLength;
  }

  private static boolean areDistinct(List<JsonNode> choices, String field) {
    return choices.stream().map(choice -> choice.path(field)).distinct().count() == choices.size();
  }
}
