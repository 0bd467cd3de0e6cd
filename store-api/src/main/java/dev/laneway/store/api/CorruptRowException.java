package dev.laneway.store.api;

/** A row cannot be decoded. The database is available, so a retry fails the same way. */
public final class CorruptRowException extends StoreException {
  public CorruptRowException(String message, Throwable cause) {
    super(message, cause);
  }
}
