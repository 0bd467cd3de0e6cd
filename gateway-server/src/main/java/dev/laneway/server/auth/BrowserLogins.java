package dev.laneway.server.auth;

import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.plugin.config.Secret;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** The operator's browser logins. A browser exchanges a single-use code for its own token. */
public final class BrowserLogins {
  private static final Duration CODE_TTL = Duration.ofHours(1);
  private static final Duration LOGIN_TTL = Duration.ofDays(90);
  private static final String CODE_KEY_PREFIX = "code:";
  private static final String LOGIN_KEY_PREFIX = "browser:";

  /** The single-use code of a login link. */
  public record LoginCode(String value, Instant expiresAt) {}

  private final ChannelState store;
  private final InstantSource clock;
  private final String sharedSecret;

  public BrowserLogins(ChannelState store, InstantSource clock, Optional<Secret> sharedSecret) {
    this.store = store;
    this.clock = clock;
    this.sharedSecret = sharedSecret.map(Secret::value).orElse("");
  }

  /** Creates and stores a code. Blocks on the store. */
  public LoginCode createCode() {
    Instant expiry = clock.instant().plus(CODE_TTL);
    return new LoginCode(createSecret(CODE_KEY_PREFIX, expiry), expiry);
  }

  /**
   * Consumes {@code code} and returns true if it was valid. Reads first, so an invalid code causes
   * no commit.
   */
  boolean redeemCode(String code) {
    String key = toStoreKey(CODE_KEY_PREFIX, code);
    return store.get(key).filter(this::isUnexpired).isPresent()
        && store.take(key).join().isPresent();
  }

  /** Stores a new login and returns its token. Blocks on the store. */
  String issueToken() {
    return createSecret(LOGIN_KEY_PREFIX, clock.instant().plus(LOGIN_TTL));
  }

  /**
   * Generates a secret and stores its digest. Also removes the expired entries under {@code
   * keyPrefix}.
   */
  private String createSecret(String keyPrefix, Instant expiry) {
    store
        .withPrefix(keyPrefix)
        .forEach((key, storedExpiry) -> {
          if (!isUnexpired(storedExpiry)) {
            store.remove(key);
          }
        });
    String secret = Tokens.generateToken();
    store.put(toStoreKey(keyPrefix, secret), Long.toString(expiry.toEpochMilli())).join();
    return secret;
  }

  Optional<Principal> findPrincipal(String token) {
    String key = toLoginKey(token);
    return store.get(key).filter(this::isUnexpired).map(_ -> Principal.ofBrowser(key));
  }

  private boolean isUnexpired(String expiry) {
    return clock.millis() < Long.parseLong(expiry);
  }

  String toLoginKey(String token) {
    return toStoreKey(LOGIN_KEY_PREFIX, token);
  }

  /**
   * The digest includes the shared secret, so changing that secret invalidates every browser login.
   */
  private String toStoreKey(String keyPrefix, String token) {
    return keyPrefix + Tokens.computeDigest(token + ":" + sharedSecret);
  }
}
