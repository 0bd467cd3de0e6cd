package dev.laneway.store.model;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.Requester;
import dev.laneway.queue.Authority;
import java.util.UUID;

/**
 * The sender for whom a job or task runs. It runs with that sender's role, and its result is sent
 * only to that address.
 *
 * @param sessionKey the session whose history receives the result; empty if none
 */
public record TaskOwner(String sessionKey, MessageSource source) {
  private static final AccountId GATEWAY_ACCOUNT =
      new AccountId(AccountId.GATEWAY_CHANNEL, "default");

  /** Returns the operator as the owner of a result that goes only to a session. */
  public static TaskOwner ofOperator(String sessionKey) {
    return ofOperator(sessionKey, GATEWAY_ACCOUNT, Address.of(sessionKey));
  }

  /** Returns the operator as the owner of a result that is sent to {@code address}. */
  public static TaskOwner ofOperator(String sessionKey, AccountId account, Address address) {
    // The chat is not known to be private, so it is treated as a group chat.
    boolean isGroup = !account.equals(GATEWAY_ACCOUNT);
    return new TaskOwner(
        sessionKey,
        new MessageSource(
            account,
            address,
            "",
            GATEWAY_ACCOUNT.qualifySenderId("operator"),
            "Operator",
            Role.ADMIN,
            isGroup));
  }

  public boolean hasChat() {
    return !source.account().isGateway();
  }

  public boolean hasSameChat(TaskOwner other) {
    return source.account().equals(other.source.account())
        && source.address().chat().equals(other.source.address().chat());
  }

  public boolean isCancellableBy(Requester requester) {
    return new Authority(requester.id(), requester.owner()).covers(source.senderId());
  }

  /**
   * Returns the source of a new internal prompt, with a random id that no platform message can
   * have.
   */
  public MessageSource createPromptSource() {
    return source.withId("task-" + UUID.randomUUID()).withDeliverTo(null);
  }
}
