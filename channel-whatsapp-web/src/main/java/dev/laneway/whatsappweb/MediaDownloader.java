package dev.laneway.whatsappweb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.Downloads;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.Mac;
import javax.crypto.spec.HKDFParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Downloads and decrypts media without the sidecar, so that any node of a cluster can do it. */
final class MediaDownloader implements AutoCloseable {
  private static final String DEFAULT_ORIGIN = "https://mmg.whatsapp.net";
  private static final Duration DOWNLOAD_TIMEOUT = Duration.ofMinutes(2);
  private static final int BLOCK_BYTES = 16;
  private static final int KEY_BYTES = 32;
  private static final int MAC_BYTES = 10;

  private final @Nullable HttpUrl testServer;
  private final OkHttpClient http;

  /**
   * Creates a downloader for WhatsApp's media hosts.
   *
   * @param webSocketUrl the URL of a test server, which is then the only allowed host; or null
   */
  MediaDownloader(@Nullable URI webSocketUrl, NetworkSettings network) {
    testServer =
        webSocketUrl == null
            ? null
            : HttpUrl.get(webSocketUrl.toString().replaceFirst("^ws", "http"));
    http = PlatformHttp.client(network).callTimeout(DOWNLOAD_TIMEOUT).build();
  }

  /**
   * Returns the locator of {@code media}. It contains that file's key, but no account credential.
   *
   * @param keyType the media type in the key derivation, such as {@code Image}
   */
  static String createLocator(String keyType, JsonNode media) {
    return Json.MAPPER
        .createObjectNode()
        .put("keyType", keyType)
        .put("mediaKey", media.path("mediaKey").asText())
        .put("directPath", media.path("directPath").asText())
        .put("url", media.path("url").asText())
        .toString();
  }

  byte[] downloadMedia(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    JsonNode locator = Json.parseOrMissing(attachment.locator().getBytes(UTF_8));
    Request request =
        new Request.Builder()
            .url(resolveUrl(locator))
            .header("Origin", "https://web.whatsapp.com")
            .build();
    try (Response response = http.newCall(request).execute()) {
      PlatformHttp.requireSuccess("WhatsApp", "a media download", response);
      long maxEncryptedBytes = Math.min(maxBytes, Integer.MAX_VALUE) + BLOCK_BYTES + MAC_BYTES;
      byte[] plaintext =
          decryptMedia(
              locator,
              Downloads.read(
                  response.body().byteStream(),
                  response.body().contentLength(),
                  maxEncryptedBytes));
      if (plaintext.length > maxBytes) {
        throw Downloads.tooLarge(maxBytes);
      }
      return plaintext;
    } catch (IOException e) {
      throw PlatformHttp.failed("WhatsApp", e);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new ChannelException(
          new Failure.Rejected(), "cannot decrypt the file: " + e.getMessage(), e);
    }
  }

  /** The sender controls {@code url} and {@code directPath}, so the resulting host is verified. */
  private HttpUrl resolveUrl(JsonNode locator) throws ChannelException {
    String directPath = locator.path("directPath").asText();
    HttpUrl url =
        directPath.isEmpty()
            ? HttpUrl.parse(locator.path("url").asText())
            : (testServer == null ? HttpUrl.get(DEFAULT_ORIGIN) : testServer).resolve(directPath);
    if (url == null || !isMediaHost(url)) {
      throw new ChannelException(
          new Failure.Rejected(), "the file is not on a WhatsApp media host");
    }
    return url;
  }

  private boolean isMediaHost(HttpUrl url) {
    return testServer == null
        ? url.isHttps()
            && url.port() == HttpUrl.defaultPort("https")
            && url.host().endsWith(".whatsapp.net")
        : url.host().equals(testServer.host()) && url.port() == testServer.port();
  }

  /** The file is AES-CBC ciphertext followed by a truncated HMAC of the IV and the ciphertext. */
  private static byte[] decryptMedia(JsonNode locator, byte[] file)
      throws GeneralSecurityException {
    int ciphertextLength = file.length - MAC_BYTES;
    if (ciphertextLength < BLOCK_BYTES) {
      throw new GeneralSecurityException("it is truncated");
    }
    byte[] info = ("WhatsApp " + locator.path("keyType").asText() + " Keys").getBytes(UTF_8);
    byte[] keys =
        KDF.getInstance("HKDF-SHA256")
            .deriveData(
                HKDFParameterSpec.ofExtract()
                    .addIKM(Base64.getDecoder().decode(locator.path("mediaKey").asText()))
                    .thenExpand(info, BLOCK_BYTES + 2 * KEY_BYTES));
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(keys, BLOCK_BYTES + KEY_BYTES, KEY_BYTES, "HmacSHA256"));
    mac.update(keys, 0, BLOCK_BYTES);
    mac.update(file, 0, ciphertextLength);
    if (!MessageDigest.isEqual(
        Arrays.copyOf(mac.doFinal(), MAC_BYTES),
        Arrays.copyOfRange(file, ciphertextLength, file.length))) {
      throw new GeneralSecurityException("its MAC does not match");
    }
    Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
    cipher.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(keys, BLOCK_BYTES, KEY_BYTES, "AES"),
        new IvParameterSpec(keys, 0, BLOCK_BYTES));
    return cipher.doFinal(file, 0, ciphertextLength);
  }

  @Override
  public void close() {
    PlatformHttp.close(http);
  }
}
