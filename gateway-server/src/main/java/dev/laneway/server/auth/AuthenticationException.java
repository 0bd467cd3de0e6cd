package dev.laneway.server.auth;

/** Thrown if a client's handshake or bearer token is rejected. */
public final class AuthenticationException extends Exception {
  /** The error code. Constant names are protocol values. */
  public enum Reason {
    AUTH_TOKEN_MISSING,
    AUTH_TOKEN_MISMATCH,
    AUTH_PASSWORD_MISMATCH,
    AUTH_LINK_INVALID,
    AUTH_RATE_LIMITED,
    DEVICE_AUTH_INVALID,
    PROTOCOL_MISMATCH,
    TOO_MANY_CONNECTIONS
  }

  private final Reason reason;

  public AuthenticationException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason getReason() {
    return reason;
  }
}
