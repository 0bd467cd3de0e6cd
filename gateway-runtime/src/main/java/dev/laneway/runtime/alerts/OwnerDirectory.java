package dev.laneway.runtime.alerts;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.plugin.channel.Address;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the private chats in which owners can be alerted. */
record OwnerDirectory(SessionControl sessions, AccountManager accounts, LiveConfig config) {
  /**
   * Returns the owners' known chats on the accounts that {@code isWorking} accepts. Without one, it
   * falls back to the owners' ids, which most platforms accept as a chat id, and then to chats on
   * failing accounts, where the outbox delivers as soon as it can.
   */
  List<DeliveryTarget> selectChats(Tables tables, Predicate<AccountId> isWorking) {
    List<DeliveryTarget> knownChats =
        sessions.listOwnerMessages(tables, config.get().commands()).stream()
            .filter(message -> accounts.canSend(message.source().account()))
            .map(message -> new DeliveryTarget(message.sessionKey(), 0, message.source(), false))
            .toList();
    List<DeliveryTarget> derivedChats =
        config.get().commands().ownerAllowFrom().stream()
            .distinct()
            .filter(owner ->
                knownChats.stream()
                    .noneMatch(chat -> chat.source().senderId().equalsIgnoreCase(owner)))
            .flatMap(owner -> deriveChat(owner).stream())
            .toList();
    Predicate<DeliveryTarget> isReachable = chat -> isWorking.test(chat.source().account());
    return Stream.of(
            knownChats.stream().filter(isReachable).toList(),
            derivedChats.stream().filter(isReachable).toList(),
            knownChats)
        .filter(chats -> !chats.isEmpty())
        .findFirst()
        .orElse(derivedChats);
  }

  private Optional<DeliveryTarget> deriveChat(String owner) {
    String[] parts = owner.split(":", 2);
    return accounts.listStatuses().stream()
        .map(AccountStatus::account)
        .filter(account ->
            account.channel().equalsIgnoreCase(parts[0])
                && accounts.canSend(account)
                && !parts[1].isBlank())
        .findFirst()
        .map(account ->
            new DeliveryTarget(
                "",
                0,
                new MessageSource(
                    account, new Address(parts[1], null), "", owner, "", Role.OWNER, false),
                false));
  }
}
