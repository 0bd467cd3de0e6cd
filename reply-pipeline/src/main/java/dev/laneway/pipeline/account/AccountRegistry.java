package dev.laneway.pipeline.account;

import dev.laneway.pipeline.api.AccountProbes;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.store.model.AccountId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The currently connected accounts. Thread-safe. */
public final class AccountRegistry implements AccountProbes {
  private final Map<AccountId, ConnectedAccount> accounts = new ConcurrentHashMap<>();
  private final Map<AccountId, Probe> probes = new ConcurrentHashMap<>();

  public Optional<ConnectedAccount> find(AccountId account) {
    return Optional.ofNullable(accounts.get(account));
  }

  /** Returns any connected account of {@code channel}. */
  public Optional<ConnectedAccount> findByChannel(String channel) {
    return accounts.values().stream()
        .filter(connected -> connected.id().channel().equals(channel))
        .findAny();
  }

  public void put(ConnectedAccount connected) {
    accounts.put(connected.id(), connected);
  }

  /** Replaces the account's entry, unless it was disconnected or has another channel by now. */
  public void replaceIfSameChannel(ConnectedAccount next) {
    accounts.computeIfPresent(
        next.id(), (_, current) -> current.channel().equals(next.channel()) ? next : current);
  }

  public void remove(AccountId account) {
    accounts.remove(account);
  }

  public List<ConnectedAccount> listAccounts() {
    return List.copyOf(accounts.values());
  }

  /** Returns true if {@code account} is connected and has an outlet. */
  public boolean canSend(AccountId account) {
    return findOutlet(account).isPresent();
  }

  @Override
  public Optional<Outlet> findOutlet(AccountId account) {
    return find(account).flatMap(connected -> connected.channel().outlet());
  }

  @Override
  public Registration attachProbe(AccountId account, Probe probe) {
    probes.put(account, probe);
    return () -> probes.remove(account, probe);
  }

  public Optional<Probe> findProbe(AccountId account) {
    return Optional.ofNullable(probes.get(account));
  }
}
