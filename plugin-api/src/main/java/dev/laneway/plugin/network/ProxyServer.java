package dev.laneway.plugin.network;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.config.Secret;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP forward proxy.
 *
 * @param host a host name, an IPv4 address, or an IPv6 address in brackets
 * @param username empty if the proxy requires no authentication
 */
public record ProxyServer(String host, int port, String username, Secret password) {
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:http://)?(?:(?<username>[^:]*)(?::(?<password>.*))?@)?"
              + "(?<host>[\\w.-]+|\\[[\\da-f:.]+])(?::(?<port>\\d{1,5}))?/?");
  private static final Pattern OTHER_SCHEME = Pattern.compile("(?i)(?!http:)([a-z][a-z\\d]*)://");
  private static final int DEFAULT_PORT = 80;
  private static final int MAX_PORT = 65535;

  /**
   * Parses {@code [http://][username[:password]@]host[:port]}, with percent-encoded credentials.
   *
   * @throws IllegalArgumentException with a message that does not contain {@code url}
   */
  public static ProxyServer parseUrl(String url) {
    Matcher scheme = OTHER_SCHEME.matcher(url.strip());
    if (scheme.lookingAt()) {
      throw new IllegalArgumentException(
          "the proxy scheme %s is not supported; use an http:// proxy, which also tunnels HTTPS"
              .formatted(scheme.group(1)));
    }
    Matcher parts = URL.matcher(url.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "expected a proxy URL of the form http://[username:password@]host[:port]");
    }
    int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
    if (port < 1 || port > MAX_PORT) {
      throw new IllegalArgumentException("the proxy port must be between 1 and " + MAX_PORT);
    }
    return new ProxyServer(
        parts.group("host"),
        port,
        decodeCredential(parts.group("username")),
        new Secret(decodeCredential(parts.group("password"))));
  }

  /** A plus sign, or a percent sign that does not start an escape, is literal. */
  private static String decodeCredential(@Nullable String encoded) {
    return URLDecoder.decode(
        requireNonNullElse(encoded, "")
            .replaceAll("%(?!\\p{XDigit}{2})", "%25")
            .replace("+", "%2B"),
        StandardCharsets.UTF_8);
  }

  private static String encodeCredential(String credential) {
    return URLEncoder.encode(credential, StandardCharsets.UTF_8).replace("+", "%20");
  }

  public boolean hasCredentials() {
    return !username.isEmpty();
  }

  /** Returns the URL, including the credentials. */
  public Secret toUrl() {
    String userInfo =
        hasCredentials()
            ? encodeCredential(username) + ":" + encodeCredential(password.value()) + "@"
            : "";
    return new Secret("http://" + userInfo + this);
  }

  /** Returns {@code host:port}. */
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
