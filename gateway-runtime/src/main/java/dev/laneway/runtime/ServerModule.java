package dev.laneway.runtime;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.laneway.background.schedule.CredentialRevocations;
import dev.laneway.pipeline.api.StoredChannelState;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.runtime.admin.GuestSenderIds;
import dev.laneway.runtime.admin.RevocationHandler;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.PortLockFile;
import dev.laneway.runtime.installation.Version;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.server.GatewayServer;
import dev.laneway.store.api.Store;

/** Binds the HTTP and WebSocket server, and the file that publishes its port. */
final class ServerModule extends AbstractModule {
  @Override
  protected void configure() {
    bind(Endpoints.class).to(GatewayServer.class);
  }

  @Provides
  @Singleton
  static GatewayServer provideServer(
      LiveConfig config,
      Installation installation,
      Store store,
      TransactionLoop loop,
      RevocationHandler revocations,
      Time time) {
    return new GatewayServer(
        config.get().gateway(),
        installation::getOrCreateToken,
        new StoredChannelState("server", store, loop),
        time,
        Version.get(),
        revocations::cancelGuestMessages);
  }

  @Provides
  @Singleton
  static PortLockFile providePortLockFile(Installation installation) {
    return new PortLockFile(installation.getStateDirectory());
  }

  @Provides
  @Singleton
  static GuestSenderIds provideGuestSenderIds(Installation installation) {
    return GuestSenderIds.from(installation.getPlugins().getChannels().values());
  }

  @Provides
  @Singleton
  static CredentialRevocations provideCredentialRevocations(
      GuestSenderIds senderIds, GatewayServer server) {
    return source ->
        senderIds.findClientId(source.senderId()).filter(server::isRevokedGuest).isPresent();
  }
}
