package dev.laneway.runtime.http;

/** Rejects a request with an HTTP status. The message is sent to the client. */
final class RequestException extends Exception {
  private final int status;

  RequestException(int status, String message) {
    super(message);
    this.status = status;
  }

  RequestException(int status, String message, Throwable cause) {
    super(message, cause);
    this.status = status;
  }

  int getStatus() {
    return status;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
