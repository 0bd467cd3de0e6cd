package dev.laneway.server;

import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Reply;
import dev.laneway.plugin.server.Scope;
import dev.laneway.server.auth.BrowserLogins;
import dev.laneway.server.auth.Invitations;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The RPC methods that issue and revoke credentials. */
final class CredentialMethods {
  private record NameParams(String name) {}

  record LoginLink(String url, Instant expiresAt) {}

  private record CreatedInvitation(String id, String name, Instant createdAt, String url) {}

  private final BrowserLogins browserLogins;
  private final Invitations invitations;
  private final ChannelState store;
  private final Supplier<String> baseUrl;
  private final RevocationMonitor revocationMonitor;

  CredentialMethods(
      BrowserLogins browserLogins,
      Invitations invitations,
      ChannelState store,
      Supplier<String> baseUrl,
      RevocationMonitor revocationMonitor) {
    this.browserLogins = browserLogins;
    this.invitations = invitations;
    this.store = store;
    this.baseUrl = baseUrl;
    this.revocationMonitor = revocationMonitor;
  }

  void registerMethods(Endpoints endpoints) {
    endpoints.method(
        "auth.link",
        Scope.ADMIN,
        NoParams.class,
        (_, _) -> ServerContext.callOffEventLoop(this::createLoginLink));
    endpoints.method(
        "auth.logout",
        Scope.ADMIN,
        NoParams.class,
        (client, _) -> logout((ClientConnection) client));
    endpoints.method(
        "invites.create",
        Scope.ADMIN,
        NameParams.class,
        (_, params) -> ServerContext.callOffEventLoop(() -> createInvitation(params.name())));
    endpoints.method(
        "invites.list",
        Scope.ADMIN,
        NoParams.class,
        (_, _) ->
            ServerContext.callOffEventLoop(() -> Map.of("invites", invitations.listInvitations())));
    endpoints.method(
        "invites.revoke",
        Scope.ADMIN,
        NameParams.class,
        (_, params) ->
            ServerContext.callOffEventLoop(() ->
                invitations.revokeInvitation(
                    params.name(),
                    principal -> revocationMonitor.enforceRevocation(principal).join())));
  }

  /**
   * Creates a single-use login link. The code is in the URL fragment, which browsers do not send,
   * so it cannot appear in a proxy's log.
   */
  LoginLink createLoginLink() {
    BrowserLogins.LoginCode code = browserLogins.createCode();
    return new LoginLink(baseUrl.get() + "#code=" + code.value(), code.expiresAt());
  }

  private CreatedInvitation createInvitation(String name) {
    Invitations.IssuedInvitation issuedInvitation = invitations.createInvitation(name);
    Invitations.Invitation invitation = issuedInvitation.invitation();
    return new CreatedInvitation(
        invitation.id(),
        invitation.name(),
        invitation.createdAt(),
        baseUrl.get() + "#invite=" + issuedInvitation.secret());
  }

  private CompletableFuture<Reply> logout(ClientConnection client) {
    String key = client.getPrincipal().storeKey();
    if (key == null) {
      throw new MethodException(
          MethodException.Code.INVALID_REQUEST, "auth.logout requires a browser login");
    }
    return store
        .remove(key)
        .thenApply(_ ->
            new Reply(Map.of(), _ -> revocationMonitor.enforceRevocation(client.getPrincipal())));
  }
}
