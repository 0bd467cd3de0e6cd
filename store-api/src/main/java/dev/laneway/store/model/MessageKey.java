package dev.laneway.store.model;

/** The deduplication key of a message: a redelivery has an equal key. */
public record MessageKey(AccountId account, String chat, String id) {
  public static MessageKey of(MessageSource source) {
    return new MessageKey(source.account(), source.address().chat(), source.id());
  }
}
