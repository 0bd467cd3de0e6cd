package dev.laneway.server.auth;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/**
 * A device's Ed25519 signature over its handshake. It identifies the device and grants no scope.
 */
public record DeviceSignature(String id, String publicKey, String signature, long signedAt) {
  /** The bytes that precede a raw Ed25519 key in its X.509 encoding. */
  private static final String X509_KEY_PREFIX = "302a300506032b6570032100";

  /**
   * Returns true if {@code id} is the digest of the key and the signature matches one of {@code
   * payloads}.
   */
  public boolean verifyAny(List<String> payloads) {
    try {
      byte[] rawKey = Base64.getUrlDecoder().decode(publicKey);
      if (!Tokens.computeDigest(rawKey).equals(id)) {
        return false;
      }
      var keySpec =
          new X509EncodedKeySpec(
              HexFormat.of().parseHex(X509_KEY_PREFIX + HexFormat.of().formatHex(rawKey)));
      var verifier = Signature.getInstance("Ed25519");
      for (String payload : payloads) {
        verifier.initVerify(KeyFactory.getInstance("Ed25519").generatePublic(keySpec));
        verifier.update(payload.getBytes(StandardCharsets.UTF_8));
        if (verifier.verify(Base64.getUrlDecoder().decode(signature))) {
          return true;
        }
      }
      return false;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return false;
    }
  }
}
