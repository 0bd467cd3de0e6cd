package dev.laneway.background.support;

import static java.util.Objects.requireNonNull;

/**
 * A request was rejected before it changed anything. This exception is checked because an unchecked
 * one would roll back the shared transaction.
 */
public final class RequestRejectedException extends Exception {
  public RequestRejectedException(String reason) {
    super(reason, null, false, false);
  }

  public String getReason() {
    return requireNonNull(getMessage());
  }
}
