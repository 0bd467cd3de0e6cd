package dev.laneway.server.auth;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.config.Secret;
import dev.laneway.server.auth.AuthenticationException.Reason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves credentials to a {@link Principal}. Blocks on the store and on the login throttle. */
public final class Authenticator {
  /**
   * A correct shared secret of at least this length cannot be brute-forced, so it bypasses the
   * throttle.
   */
  static final int MIN_STRONG_SECRET_LENGTH = 24;

  /**
   * The credentials that a client presents. Component names are protocol fields.
   *
   * @param token the shared secret, a browser token or an invitation secret
   * @param code the single-use code of a login link
   * @param remember whether to exchange the shared secret for a browser token
   */
  public record Credentials(
      @Nullable String token, @Nullable String password, @Nullable String code, boolean remember) {
    public static final Credentials NONE = new Credentials(null, null, null, false);
  }

  /**
   * The result of a successful authentication.
   *
   * @param newToken the token to present on later connections, if one was issued
   */
  public record AuthResult(Principal principal, @Nullable String newToken) {}

  private final Optional<Secret> sharedSecret;
  private final BrowserLogins browserLogins;
  private final Invitations invitations;

  private final LoginThrottle throttle;

  public Authenticator(
      Optional<Secret> sharedSecret,
      BrowserLogins browserLogins,
      Invitations invitations,
      Time time) {
    this.sharedSecret = sharedSecret;
    this.browserLogins = browserLogins;
    this.invitations = invitations;
    this.throttle = new LoginThrottle(time);
  }

  /** Authenticates {@code credentials}. Failed attempts are throttled by {@code remoteAddress}. */
  public AuthResult authenticate(Credentials credentials, String remoteAddress)
      throws AuthenticationException, InterruptedException {
    if (sharedSecret.isEmpty()) {
      return new AuthResult(Principal.SHARED_SECRET, null);
    }
    if (credentials.code() != null) {
      if (browserLogins.redeemCode(credentials.code())) {
        return createBrowserLogin();
      }
      throttle.throttleAttempt(remoteAddress, false);
      throw new AuthenticationException(
          Reason.AUTH_LINK_INVALID,
          "this link was already used or has expired; run `laneway open` to create a new one");
    }
    String secret =
        credentials.token() != null && !credentials.token().isEmpty()
            ? credentials.token()
            : credentials.password();
    if (secret == null) {
      throw new AuthenticationException(
          Reason.AUTH_TOKEN_MISSING, "unauthorized: the gateway needs a token or password");
    }
    if (Tokens.matchesSecret(secret, sharedSecret.get())
        || (credentials.password() != null
            && secret.equals(credentials.token())
            && Tokens.matchesSecret(credentials.password(), sharedSecret.get()))) {
      if (sharedSecret.get().value().length() < MIN_STRONG_SECRET_LENGTH) {
        throttle.throttleAttempt(remoteAddress, true);
      }
      return credentials.remember()
          ? createBrowserLogin()
          : new AuthResult(Principal.SHARED_SECRET, null);
    }
    Optional<Principal> storedPrincipal =
        browserLogins.findPrincipal(secret).or(() -> invitations.findPrincipal(secret));
    if (storedPrincipal.isPresent()) {
      return new AuthResult(storedPrincipal.get(), null);
    }
    throttle.throttleAttempt(remoteAddress, false);
    throw credentials.token() == null
        ? new AuthenticationException(Reason.AUTH_PASSWORD_MISMATCH, "unauthorized: wrong password")
        : new AuthenticationException(
            Reason.AUTH_TOKEN_MISMATCH, "unauthorized: the token is wrong, expired or revoked");
  }

  private AuthResult createBrowserLogin() {
    String token = browserLogins.issueToken();
    return new AuthResult(Principal.ofBrowser(browserLogins.toLoginKey(token)), token);
  }
}
