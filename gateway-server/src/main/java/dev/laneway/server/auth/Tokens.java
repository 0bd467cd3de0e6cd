package dev.laneway.server.auth;

import dev.laneway.plugin.config.Secret;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;

/**
 * Generates and hashes random tokens. They have 192 bits of entropy, so an unsalted SHA-256 is
 * sufficient.
 */
final class Tokens {
  private Tokens() {}

  static String generateToken() {
    byte[] bytes = new byte[24];
    new SecureRandom().nextBytes(bytes);
    return Base64.getUrlEncoder().encodeToString(bytes);
  }

  static String computeDigest(String text) {
    return computeDigest(text.getBytes(StandardCharsets.UTF_8));
  }

  static String computeDigest(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Compares in a time that depends only on the length of {@code presented}. */
  static boolean matchesSecret(String presented, Secret expected) {
    return MessageDigest.isEqual(
        presented.getBytes(StandardCharsets.UTF_8),
        expected.value().getBytes(StandardCharsets.UTF_8));
  }
}
