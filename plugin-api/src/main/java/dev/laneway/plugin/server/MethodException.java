package dev.laneway.plugin.server;

/** Rejects a WebSocket request. The message is sent to the client. */
public final class MethodException extends RuntimeException {
  /** The protocol's error codes. */
  public enum Code {
    INVALID_REQUEST,
    FORBIDDEN,
    UNAVAILABLE
  }

  private final Code code;

  public MethodException(Code code, String message) {
    super(message);
    this.code = code;
  }

  public Code code() {
    return code;
  }
}
