package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.StoredChannelState;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.model.AccountId;
import java.util.Map;

/** Serves {@code channels.storeState}, with which a login passes credentials to its channel. */
final class ChannelStateMethod implements GatewayComponent {
  record StoreParams(String channel, String account, Map<String, String> entries) {}

  private final AdminMethodRegistrar methods;
  private final TransactionLoop loop;

  ChannelStateMethod(AdminMethodRegistrar methods, TransactionLoop loop) {
    this.methods = methods;
    this.loop = loop;
  }

  @Override
  public void registerEndpoints() {
    methods.registerMethod(
        "channels.storeState",
        StoreParams.class,
        params -> {
          String scope =
              StoredChannelState.getScope(new AccountId(params.channel(), params.account()));
          return loop.call(transaction -> {
            params
                .entries()
                .forEach((key, value) -> transaction.tables().keyValues().put(scope, key, value));
            return Map.of("stored", params.entries().size());
          });
        });
  }
}
