package dev.laneway.server;

import static dev.laneway.server.EventLoopChecks.checkInEventLoop;

import dev.laneway.server.auth.AuthenticationException;
import dev.laneway.server.auth.Principal;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;

/** The open connections. Confined to the event loop. */
final class ConnectionRegistry {
  private final ServerLimits limits;
  private final EventLoop eventLoop;
  private final SequencedSet<Channel> anonymousChannels = new LinkedHashSet<>();
  private final Set<ClientConnection> clients = new HashSet<>();
  private final Map<String, Integer> connectionCountsById = new HashMap<>();
  private final Set<String> revokedKeys = new HashSet<>();

  ConnectionRegistry(ServerLimits limits, EventLoop eventLoop) {
    this.limits = limits;
    this.eventLoop = eventLoop;
  }

  /**
   * Adds an unauthenticated connection. At the limit the oldest is evicted, so idle connections
   * cannot block new logins.
   */
  void addAnonymous(Channel channel) {
    restoreAnonymous(channel);
    channel.closeFuture().addListener(_ -> anonymousChannels.remove(channel));
  }

  /** Exempts a connection from eviction until {@link #restoreAnonymous}. */
  void removeAnonymous(Channel channel) {
    checkInEventLoop(eventLoop);
    anonymousChannels.remove(channel);
  }

  void restoreAnonymous(Channel channel) {
    checkInEventLoop(eventLoop);
    anonymousChannels.add(channel);
    if (anonymousChannels.size() > limits.maxAnonymousConnections()) {
      Channel oldest = anonymousChannels.removeFirst();
      oldest
          .pipeline()
          .fireUserEventTriggered(
              CloseEvent.ofOverload(
                  "more than "
                      + limits.maxAnonymousConnections()
                      + " connections are unauthenticated"));
      oldest.close();
    }
  }

  void addAuthenticated(Channel channel, ClientConnection client) throws AuthenticationException {
    checkInEventLoop(eventLoop);
    // The credential may have been revoked after it was read.
    if (revokedKeys.contains(client.getPrincipal().storeKey())) {
      throw new AuthenticationException(
          AuthenticationException.Reason.AUTH_TOKEN_MISMATCH,
          "unauthorized: the token was revoked");
    }
    if (clients.size() >= limits.maxClients()) {
      throw new AuthenticationException(
          AuthenticationException.Reason.TOO_MANY_CONNECTIONS,
          "the gateway is at its limit of " + limits.maxClients() + " clients");
    }
    if (client.getPrincipal().isGuest()
        && connectionCountsById.getOrDefault(client.id(), 0) >= limits.maxConnectionsPerGuest()) {
      throw new AuthenticationException(
          AuthenticationException.Reason.TOO_MANY_CONNECTIONS,
          "a guest may have at most " + limits.maxConnectionsPerGuest() + " connections");
    }
    anonymousChannels.remove(channel);
    clients.add(client);
    connectionCountsById.merge(client.id(), 1, Integer::sum);
    client.onClose(() -> {
      clients.remove(client);
      connectionCountsById.computeIfPresent(
          client.id(), (_, count) -> count == 1 ? null : count - 1);
    });
  }

  /**
   * Closes the connections of the credential with this {@link Principal#storeKey}, and rejects new
   * ones.
   */
  void revokeCredential(String key) {
    checkInEventLoop(eventLoop);
    revokedKeys.add(key);
    for (ClientConnection client : List.copyOf(clients)) {
      if (key.equals(client.getPrincipal().storeKey())) {
        client.closeWith(CloseEvent.ofPolicyViolation("the credential was revoked"));
      }
    }
  }

  List<ClientConnection> getClients() {
    checkInEventLoop(eventLoop);
    return List.copyOf(clients);
  }
}
