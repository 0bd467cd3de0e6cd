package dev.laneway.runtime.installation;

/** An error that the operator can correct. The CLI prints its message without a stack trace. */
public final class OperatorException extends RuntimeException {
  public OperatorException(String message) {
    super(message);
  }

  public OperatorException(String message, Throwable cause) {
    super(message, cause);
  }
}
