package dev.laneway.server.auth;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.config.Secret;

/**
 * Verifies a route's own secret, and throttles failures as {@link Authenticator} does. Thread-safe.
 */
public final class SecretVerifier {
  private final LoginThrottle throttle;

  public SecretVerifier(Time time) {
    this.throttle = new LoginThrottle(time);
  }

  /**
   * Returns true if {@code presented} equals {@code expected}. It blocks while {@code
   * remoteAddress} is throttled.
   *
   * @throws AuthenticationException if {@code remoteAddress} has too many pending attempts
   */
  public boolean verifySecret(String presented, Secret expected, String remoteAddress)
      throws AuthenticationException, InterruptedException {
    boolean matches = Tokens.matchesSecret(presented, expected);
    if (!matches || expected.value().length() < Authenticator.MIN_STRONG_SECRET_LENGTH) {
      throttle.throttleAttempt(remoteAddress, matches);
    }
    return matches;
  }
}
