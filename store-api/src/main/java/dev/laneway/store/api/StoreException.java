package dev.laneway.store.api;

/**
 * A database operation failed. The message names the cause for an operator, such as a full disk.
 */
public sealed class StoreException extends RuntimeException
    permits CorruptRowException, NewerFormatException {
  public StoreException(String message) {
    super(message);
  }

  public StoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
