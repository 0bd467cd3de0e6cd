package dev.laneway.plugin.channel;

import java.util.Set;

/**
 * The author of an inbound message.
 *
 * @param id the stable platform id that allowlists match
 * @param name the display name, which is user-controlled and untrusted
 * @param roles the role ids that a group chat's {@code roles} list matches
 * @param aliases other platform-verified ids that allowlists match, such as a phone number.
 *     Sessions, pairings and owners use only {@code id}
 */
public record Sender(String id, String name, Kind kind, Set<String> roles, Set<String> aliases) {
  public Sender(String id, String name, Kind kind, Set<String> roles) {
    this(id, name, kind, roles, Set.of());
  }

  /** The account type, as verified by the platform. */
  public enum Kind {
    PERSON,
    BOT,
    /** A user whom the gateway's server authenticated with the admin scope. */
    ADMIN
  }

  public Sender withName(String name) {
    return new Sender(id, name, kind, roles, aliases);
  }

  public static Sender person(String id, String name) {
    return new Sender(id, name, Kind.PERSON, Set.of());
  }
}
