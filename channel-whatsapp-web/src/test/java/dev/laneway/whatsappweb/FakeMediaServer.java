package dev.laneway.whatsappweb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.LoopbackServer;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.Mac;
import javax.crypto.spec.HKDFParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Serves one encrypted document. */
final class FakeMediaServer extends LoopbackServer {
  private static final byte[] MEDIA_KEY = "a media key of thirty-two bytes.".getBytes(UTF_8);

  private volatile byte[] encryptedFile = new byte[0];

  URI getWebSocketUrl() {
    return URI.create("ws://127.0.0.1:" + getPort());
  }

  /** Encrypts {@code content} and returns the fields of its {@code documentMessage}. */
  Map<String, String> addDocument(byte[] content) {
    try {
      byte[] keys =
          KDF.getInstance("HKDF-SHA256")
              .deriveData(
                  HKDFParameterSpec.ofExtract()
                      .addIKM(MEDIA_KEY)
                      .thenExpand("WhatsApp Document Keys".getBytes(UTF_8), 112));
      Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
      cipher.init(
          Cipher.ENCRYPT_MODE,
          new SecretKeySpec(keys, 16, 32, "AES"),
          new IvParameterSpec(keys, 0, 16));
      byte[] ciphertext = cipher.doFinal(content);
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(keys, 48, 32, "HmacSHA256"));
      mac.update(keys, 0, 16);
      encryptedFile =
          ByteBuffer.allocate(ciphertext.length + 10)
              .put(ciphertext)
              .put(mac.doFinal(ciphertext), 0, 10)
              .array();
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
    return Map.of(
        "directPath",
        "/v/file.enc",
        "mediaKey",
        Base64.getEncoder().encodeToString(MEDIA_KEY),
        "mimetype",
        "text/plain",
        "fileName",
        "notes.txt");
  }

  @Override
  protected FakeResponse handle(FakeRequest request) {
    return FakeResponse.ofBytes(200, "application/octet-stream", encryptedFile);
  }
}
