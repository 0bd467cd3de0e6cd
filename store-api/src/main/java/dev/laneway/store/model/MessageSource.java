package dev.laneway.store.model;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.Conversations.Destination;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.spi.MessageOrigin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The account, address and sender of a message. Its answer is sent only to this address.
 *
 * @param id the platform's message id, unique within the account and chat
 * @param senderId {@code <channel>:<id>}
 * @param isGroup true if the chat is a group chat
 * @param accessAttributes the ids that the access rules evaluated, stored so that access can be
 *     checked again; empty if no rule applies
 * @param deliverTo the chat that also receives the answer, or null. Only a message row stores it
 */
public record MessageSource(
    AccountId account,
    Address address,
    String id,
    String senderId,
    String senderName,
    Role role,
    boolean isGroup,
    List<AccessAttribute> accessAttributes,
    @Nullable Destination deliverTo) {

  /** Creates a source that is answered only at {@code address}. */
  public MessageSource(
      AccountId account,
      Address address,
      String id,
      String senderId,
      String senderName,
      Role role,
      boolean isGroup,
      List<AccessAttribute> accessAttributes) {
    this(account, address, id, senderId, senderName, role, isGroup, accessAttributes, null);
  }

  public MessageSource withDeliverTo(@Nullable Destination deliverTo) {
    return new MessageSource(
        account, address, id, senderId, senderName, role, isGroup, accessAttributes, deliverTo);
  }

  /** Creates a source to which no access rule applies. */
  public MessageSource(
      AccountId account,
      Address address,
      String id,
      String senderId,
      String senderName,
      Role role,
      boolean isGroup) {
    this(account, address, id, senderId, senderName, role, isGroup, List.of());
  }

  /** A platform-authenticated id that an access rule can match. */
  public record AccessAttribute(Kind kind, String id) {
    /** What the id identifies. Group ids are ordered outermost first. */
    public enum Kind {
      SENDER,
      ALIAS,
      ROLE,
      GROUP
    }
  }

  public List<String> getAttributeIds(AccessAttribute.Kind kind) {
    return accessAttributes.stream()
        .filter(attribute -> attribute.kind() == kind)
        .map(AccessAttribute::id)
        .toList();
  }

  public MessageSource withRole(Role role) {
    return new MessageSource(
        account, address, id, senderId, senderName, role, isGroup, accessAttributes, deliverTo);
  }

  /** Messages can share a run only if their batching keys are equal. */
  public record BatchingKey(
      AccountId account, Address address, boolean owner, @Nullable Destination deliverTo) {}

  public BatchingKey toBatchingKey() {
    return new BatchingKey(account, address, role.isOwner(), deliverTo);
  }

  public Requester toRequester() {
    return new Requester(senderId, role.isOwner());
  }

  public MessageSource withId(String id) {
    return new MessageSource(
        account, address, id, senderId, senderName, role, isGroup, accessAttributes, deliverTo);
  }

  public MessageOrigin toOrigin() {
    return new MessageOrigin(account.channel(), account.name(), address.chat(), senderId);
  }
}
