package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.store.model.AccountId;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds the outlet that an account currently sends through. Thread-safe. */
final class OutletResolver {
  private final AccountRegistry accounts;
  private final Supplier<PipelineSettings> settings;

  OutletResolver(AccountRegistry accounts, Supplier<PipelineSettings> settings) {
    this.settings = settings;
    this.accounts = accounts;
  }

  /** Returns empty if {@code account} is not connected or its channel has no outlet. */
  Optional<ConfiguredOutlet> findOutlet(AccountId account) {
    return accounts
        .find(account)
        .flatMap(connected ->
            connected
                .channel()
                .outlet()
                .map(outlet ->
                    new ConfiguredOutlet(
                        outlet,
                        connected.traits().capabilities().orElseThrow(),
                        connected.traits().accountRate().orElseThrow(),
                        connected.traits().streamingLimits(),
                        connected.config(),
                        settings.get().limits().answerChunks())));
  }

  /** Returns the account's outlet if it displays previews. */
  Optional<ConfiguredOutlet> findStreamingOutlet(AccountId account) {
    return findOutlet(account).filter(outlet -> outlet.getStreamingMode() != Streaming.OFF);
  }

  /** Returns true if the account's channel has no outlet, so that its clients read the history. */
  boolean isHistoryOnly(AccountId account) {
    return account.isGateway()
        || accounts
            .find(account)
            .filter(connected -> connected.channel().outlet().isEmpty())
            .isPresent();
  }
}
