package dev.laneway.fakes.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.model.ModelCall.RequestMessage;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Validates a request against the combined constraints of the strictest providers. */
final class ModelRequestValidator {
  private static final Pattern NAME_PATTERN = Pattern.compile("[A-Za-z0-9_-]{1,64}");

  private ModelRequestValidator() {}

  static void validateRequest(
      JsonNode body,
      List<RequestMessage> messages,
      List<String> toolNames,
      boolean requireAlternatingRoles) {
    require(!body.path("model").asText().isEmpty(), "model is required");
    require(body.path("stream").asBoolean(), "stream must be true");
    require(!body.has("tools") || !toolNames.isEmpty(), "tools must not be an empty list");
    require(Set.copyOf(toolNames).size() == toolNames.size(), "tool names must be unique");
    toolNames.forEach(ModelRequestValidator::validateName);
    Set<String> callIds = new HashSet<>();
    Set<String> pendingCallIds = new HashSet<>();
    String previousRole = "";
    for (RequestMessage message : messages) {
      String role = message.role();
      require(role.equals("tool") || pendingCallIds.isEmpty(), "a tool call has no result");
      require(
          !requireAlternatingRoles || role.equals("tool") || !role.equals(previousRole),
          "consecutive messages have the role " + role);
      require(
          !message.text().isBlank() || (role.equals("assistant") && !message.callIds().isEmpty()),
          "a message has no text");
      switch (role) {
        case "system" -> require(previousRole.isEmpty(), "the system prompt must come first");
        case "user" -> {}
        case "assistant" -> {
          require(
              !previousRole.isEmpty() && !previousRole.equals("system"),
              "the first message must have the role user");
          message
              .callIds()
              .forEach(id ->
                  require(
                      callIds.add(validateName(id)) && pendingCallIds.add(id),
                      "duplicate tool call id"));
        }
        case "tool" ->
            require(
                pendingCallIds.remove(message.callIds().getFirst()),
                "a tool result matches no pending call");
        default -> require(false, "unknown role " + role);
      }
      previousRole = role;
    }
    require(pendingCallIds.isEmpty(), "a tool call has no result");
    require(
        previousRole.equals("user") || previousRole.equals("tool"),
        "the last message must have the role user or tool");
  }

  static String validateName(String name) {
    require(NAME_PATTERN.matcher(name).matches(), "not a valid name or id: " + name);
    return name;
  }

  static void require(boolean condition, String errorMessage) {
    if (!condition) {
      throw new IllegalArgumentException(errorMessage);
    }
  }
}
