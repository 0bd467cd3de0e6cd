package dev.laneway.server;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.server.Scope;
import dev.laneway.server.auth.AuthenticationException;
import dev.laneway.server.auth.Authenticator;
import dev.laneway.server.auth.DeviceSignature;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parameters of the {@code connect} method. Component names are protocol fields. */
record ConnectParams(
    int minProtocol,
    int maxProtocol,
    @Nullable ClientInfo client,
    @Nullable String role,
    List<String> scopes,
    Set<String> caps,
    Authenticator.@Nullable Credentials auth,
    @Nullable DeviceSignature device) {

  static final int PROTOCOL_VERSION = 4;

  private static final Map<String, Scope> SCOPES_BY_NAME =
      Map.of(
          "operator.read",
          Scope.READ,
          "operator.write",
          Scope.WRITE,
          "operator.admin",
          Scope.ADMIN);

  /** The client's description of itself. */
  record ClientInfo(
      @Nullable String id,
      @Nullable String mode,
      @Nullable String platform,
      @Nullable String deviceFamily) {}

  Authenticator.Credentials getCredentials() {
    return requireNonNullElse(auth, Authenticator.Credentials.NONE);
  }

  /**
   * Verifies the protocol version and the device signature over {@code nonce}, but not the
   * credentials.
   */
  void verifyProtocolAndDevice(String nonce) throws AuthenticationException {
    if (minProtocol > PROTOCOL_VERSION || maxProtocol < PROTOCOL_VERSION) {
      throw new AuthenticationException(
          AuthenticationException.Reason.PROTOCOL_MISMATCH,
          "the gateway supports only protocol version " + PROTOCOL_VERSION);
    }
    if (device == null) {
      return;
    }
    ClientInfo clientInfo = requireNonNullElse(client, new ClientInfo(null, null, null, null));
    String commonFields =
        String.join(
            "|",
            device.id(),
            nullToEmpty(clientInfo.id()),
            nullToEmpty(clientInfo.mode()),
            requireNonNullElse(role, "operator"),
            String.join(",", scopes),
            Long.toString(device.signedAt()),
            nullToEmpty(getCredentials().token()),
            nonce);
    String platformFields =
        (nullToEmpty(clientInfo.platform()).strip()
                + "|"
                + nullToEmpty(clientInfo.deviceFamily()).strip())
            .toLowerCase(Locale.ROOT);
    if (!device.verifyAny(
        List.of("v3|" + commonFields + "|" + platformFields, "v2|" + commonFields))) {
      throw new AuthenticationException(
          AuthenticationException.Reason.DEVICE_AUTH_INVALID,
          "the device's signature does not match this handshake");
    }
  }

  /** Returns the requested scopes that {@code maxScope} includes. */
  Set<Scope> grantScopes(Scope maxScope) {
    Set<Scope> granted = EnumSet.noneOf(Scope.class);
    for (Scope scope : Scope.values()) {
      if (maxScope.includes(scope)
          && scopes.stream()
              .map(SCOPES_BY_NAME::get)
              .anyMatch(requested -> requested != null && requested.includes(scope))) {
        granted.add(scope);
      }
    }
    return granted;
  }

  /** Returns the name of {@code scope} in the protocol. */
  static String toProtocolName(Scope scope) {
    return switch (scope) {
      case READ_OWN, READ -> "operator.read";
      case WRITE_OWN, WRITE -> "operator.write";
      case ADMIN -> "operator.admin";
    };
  }

  private static String nullToEmpty(@Nullable String value) {
    return requireNonNullElse(value, "");
  }
}
