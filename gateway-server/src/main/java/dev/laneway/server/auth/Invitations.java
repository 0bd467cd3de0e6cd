package dev.laneway.server.auth;

import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.MethodException.Code;
import dev.laneway.plugin.server.Scope;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Guest credentials, stored only as digests. Every method blocks on the store. */
public final class Invitations {
  private static final String KEY_PREFIX = "invitation:";
  private static final String GUEST_ID_PREFIX = "guest-";
  private static final int MAX_NAME_LENGTH = 64;

  /** An invitation, without its secret. */
  public record Invitation(String id, String name, Instant createdAt) {}

  /** A new invitation and its secret, which cannot be retrieved later. */
  public record IssuedInvitation(Invitation invitation, String secret) {}

  private final ChannelState store;
  private final InstantSource clock;

  public Invitations(ChannelState store, InstantSource clock) {
    this.store = store;
    this.clock = clock;
  }

  public synchronized IssuedInvitation createInvitation(String rawName) {
    String name = rawName.strip();
    if (name.isEmpty()
        || name.length() > MAX_NAME_LENGTH
        || name.chars().anyMatch(Character::isISOControl)) {
      throw new MethodException(
          Code.INVALID_REQUEST,
          "a guest's name must be a single line of 1 to " + MAX_NAME_LENGTH + " characters");
    }
    if (listInvitations().stream().anyMatch(other -> other.name().equalsIgnoreCase(name))) {
      throw new MethodException(
          Code.INVALID_REQUEST,
          name + " is already invited; revoke that invitation or choose another name");
    }
    String secret = Tokens.generateToken();
    String key = KEY_PREFIX + Tokens.computeDigest(secret);
    String value = clock.millis() + " " + name;
    store.put(key, value).join();
    return new IssuedInvitation(parseInvitation(key, value), secret);
  }

  /** Returns every invitation, oldest first. */
  public List<Invitation> listInvitations() {
    return store.withPrefix(KEY_PREFIX).entrySet().stream()
        .map(entry -> parseInvitation(entry.getKey(), entry.getValue()))
        .sorted(Comparator.comparing(Invitation::createdAt))
        .toList();
  }

  /** Removes an invitation and passes its principal to {@code onRevoked}. */
  public synchronized Invitation revokeInvitation(String nameOrId, Consumer<Principal> onRevoked) {
    for (var entry : store.withPrefix(KEY_PREFIX).entrySet()) {
      Invitation invitation = parseInvitation(entry.getKey(), entry.getValue());
      if (invitation.id().equals(nameOrId)
          || invitation.name().equalsIgnoreCase(nameOrId.strip())) {
        store.remove(entry.getKey()).join();
        onRevoked.accept(toPrincipal(entry.getKey(), entry.getValue()));
        return invitation;
      }
    }
    throw new MethodException(Code.INVALID_REQUEST, "no invitation has the name or id " + nameOrId);
  }

  /** Returns true if {@code clientId} belongs to a guest whose invitation was revoked. */
  public boolean isRevoked(String clientId) {
    return clientId.startsWith(GUEST_ID_PREFIX)
        && store.withPrefix(KEY_PREFIX + clientId.substring(GUEST_ID_PREFIX.length())).isEmpty();
  }

  Optional<Principal> findPrincipal(String secret) {
    String key = KEY_PREFIX + Tokens.computeDigest(secret);
    return store.get(key).map(value -> toPrincipal(key, value));
  }

  private static Principal toPrincipal(String key, String value) {
    Invitation invitation = parseInvitation(key, value);
    return new Principal(invitation.id(), invitation.name(), Scope.WRITE_OWN, key);
  }

  private static Invitation parseInvitation(String key, String value) {
    int spaceIndex = value.indexOf(' ');
    return new Invitation(
        GUEST_ID_PREFIX + key.substring(KEY_PREFIX.length(), KEY_PREFIX.length() + 16),
        value.substring(spaceIndex + 1),
        Instant.ofEpochMilli(Long.parseLong(value.substring(0, spaceIndex))));
  }
}
