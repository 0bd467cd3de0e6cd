package dev.laneway.embedded.mcp;

import java.io.IOException;

/** The server certainly did not execute a request. */
final class RequestNotExecutedException extends IOException {
  private final boolean sessionExpired;

  RequestNotExecutedException(String message, boolean sessionExpired) {
    super(message);
    this.sessionExpired = sessionExpired;
  }

  /** Returns true if the server no longer has the session, so a new session may succeed. */
  boolean isSessionExpired() {
    return sessionExpired;
  }
}
