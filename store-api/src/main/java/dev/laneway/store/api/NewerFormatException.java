package dev.laneway.store.api;

/** The database has a format that only a newer build can use. */
public final class NewerFormatException extends StoreException {
  public NewerFormatException(String message) {
    super(message);
  }
}
