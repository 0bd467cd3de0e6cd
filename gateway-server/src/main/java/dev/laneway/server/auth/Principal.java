package dev.laneway.server.auth;

import dev.laneway.plugin.server.Scope;
import org.jspecify.annotations.Nullable;

/**
 * The authenticated subject of a credential.
 *
 * @param id null for the shared secret, whose users are identified by device or connection
 * @param maxScope the highest scope that the credential allows
 * @param storeKey the credential's key in the store, or null if it is not revocable
 */
public record Principal(
    @Nullable String id, String name, Scope maxScope, @Nullable String storeKey) {
  static final Principal SHARED_SECRET = new Principal(null, "Operator", Scope.ADMIN, null);

  static Principal ofBrowser(String storeKey) {
    return new Principal("operator", "Operator", Scope.ADMIN, storeKey);
  }

  public boolean isGuest() {
    return !maxScope.includes(Scope.READ);
  }
}
