package dev.laneway.support.process;

import java.io.IOException;

/** An error response from a child process that is still running. */
public final class RpcException extends IOException {
  private final int code;

  private final boolean retrySafe;

  public RpcException(int code, String message) {
    this(code, message, false);
  }

  public RpcException(int code, String message, boolean retrySafe) {
    super(message);
    this.retrySafe = retrySafe;
    this.code = code;
  }

  /** Returns the JSON-RPC error code, or 0 if the protocol has none. */
  public int code() {
    return code;
  }

  /** Returns true if the error's {@code data.retry_safe} states that the call had no effect. */
  public boolean isRetrySafe() {
    return retrySafe;
  }
}
