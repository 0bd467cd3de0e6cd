package dev.laneway.server;

/** Thrown if the server cannot bind its port. The message states the cause and the remediation. */
public final class ListenException extends Exception {
  ListenException(String message, Throwable cause) {
    super(message, cause);
  }
}
