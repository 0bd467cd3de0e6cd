package dev.laneway.support;

import dev.laneway.plugin.config.Secret;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Verifies webhook request signatures. */
public final class Signatures {
  private static final String ALGORITHM = "HmacSHA256";

  private Signatures() {}

  /** Returns the HMAC-SHA256 of the concatenated {@code parts} in lower-case hexadecimal. */
  public static String hmacSha256(Secret key, byte[]... parts) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(key.value().getBytes(StandardCharsets.UTF_8), ALGORITHM));
      for (byte[] part : parts) {
        mac.update(part);
      }
      return HexFormat.of().formatHex(mac.doFinal());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("cannot initialize " + ALGORITHM, e);
    }
  }

  /**
   * Compares {@code actual} with {@code expected} in constant time. Returns false if {@code actual}
   * is null.
   */
  public static boolean matches(String expected, @Nullable String actual) {
    return actual != null
        && MessageDigest.isEqual(
            actual.getBytes(StandardCharsets.UTF_8), expected.getBytes(StandardCharsets.UTF_8));
  }
}
