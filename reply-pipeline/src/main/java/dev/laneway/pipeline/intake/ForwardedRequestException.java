package dev.laneway.pipeline.intake;

/**
 * The failure of a request that another node forwarded. Opening a session executes its forwarded
 * requests, so the task that opened it is not the cause. The next attempt skips the request.
 */
public final class ForwardedRequestException extends RuntimeException {
  public ForwardedRequestException(RuntimeException cause) {
    super(cause);
  }
}
