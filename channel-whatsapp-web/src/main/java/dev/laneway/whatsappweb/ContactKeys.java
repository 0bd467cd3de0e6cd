package dev.laneway.whatsappweb;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds a contact's encryption keys among Baileys' values. They are named by the contact's phone
 * number or LID, and are negotiated again if the contact writes.
 */
final class ContactKeys {
  /** Matches the entries that belong to the linked device, and whose names are no contact's id. */
  private static final Pattern DEVICE_ENTRY =
      Pattern.compile(DeviceState.VALUE_PREFIX + "(credentials|pre-key/|app-state-)");

  private static final Pattern BASE64_DATA = Pattern.compile("\"data\":\"([A-Za-z0-9+/=]*)\"");

  private ContactKeys() {}

  /**
   * Returns the keys of {@code entries}, the state under {@link DeviceState#VALUE_PREFIX}, that
   * belong to {@code senderId}.
   */
  static Set<String> findKeys(String senderId, Map<String, String> entries) {
    String user = senderId.replaceFirst("@lid$", "");
    // The linked account's own keys are in use for every chat.
    if (!user.matches("\\d+")
        || compileUserPattern(user)
            .matcher(entries.getOrDefault(DeviceState.CREDENTIALS_KEY, ""))
            .find()) {
      return Set.of();
    }
    String lid =
        entries
            .getOrDefault(DeviceState.VALUE_PREFIX + "lid-mapping/" + user, "")
            .replace("\"", "");
    Pattern users = compileUserPattern(lid.matches("\\d+") ? user + "|" + lid : user);
    return entries.entrySet().stream()
        .filter(entry -> !DEVICE_ENTRY.matcher(entry.getKey()).lookingAt())
        .filter(entry -> users.matcher(extractAddresses(entry.getKey(), entry.getValue())).find())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /**
   * Ignores a number before a hyphen, because an old group's id starts with its creator's number.
   */
  private static Pattern compileUserPattern(String alternatives) {
    return Pattern.compile("(?<![\\d-])(?:" + alternatives + ")(?![\\d-])");
  }

  /** Returns the part of an entry that contains contacts' addresses. */
  private static String extractAddresses(String key, String value) {
    if (key.equals(DeviceState.VALUE_PREFIX + "tctoken/__index")) {
      // Baileys uses this list of addresses only to prune expired tokens.
      Matcher data = BASE64_DATA.matcher(value);
      return data.find()
          ? new String(Base64.getDecoder().decode(data.group(1)), StandardCharsets.UTF_8)
          : "";
    }
    // A group's list of the devices that have its key is rebuilt by the next send.
    return key.startsWith(DeviceState.VALUE_PREFIX + "sender-key-memory/") ? value : key;
  }
}
