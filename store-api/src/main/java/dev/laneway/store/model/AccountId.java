package dev.laneway.store.model;

/** Identifies a bot account by its channel id and its account name. */
public record AccountId(String channel, String name) {
  /** The channel of the accounts that belong to the gateway itself. They have no outlet. */
  public static final String GATEWAY_CHANNEL = "gateway";

  /**
   * The account whose messages are sent to their {@link MessageSource#deliverTo} chat without a
   * run.
   */
  public static final AccountId POSTS = new AccountId(GATEWAY_CHANNEL, "posts");

  public boolean isGateway() {
    return channel.equals(GATEWAY_CHANNEL);
  }

  /** Returns a platform's sender id in the gateway-wide form, {@code <channel>:<id>}. */
  public String qualifySenderId(String senderId) {
    return channel + ":" + senderId;
  }

  @Override
  public String toString() {
    return channel + "/" + name;
  }
}
