package dev.laneway.plugin.network;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The proxies and additional certificate authorities for outbound connections.
 *
 * @param httpProxy the proxy for {@code http} and {@code ws} URLs
 * @param httpsProxy the proxy for {@code https} and {@code wss} URLs
 * @param noProxy the {@code NO_PROXY} entries; loopback hosts are never proxied
 * @param caFile the PEM file that {@code certificates} were read from
 * @param certificates the authorities that are trusted in addition to the Java runtime's
 */
public record NetworkSettings(
    @Nullable ProxyServer httpProxy,
    @Nullable ProxyServer httpsProxy,
    List<String> noProxy,
    @Nullable Path caFile,
    List<X509Certificate> certificates) {
  /** No proxy and no additional authority. */
  public static final NetworkSettings DEFAULT =
      new NetworkSettings(null, null, List.of(), null, List.of());

  public NetworkSettings {
    noProxy = List.copyOf(noProxy);
    certificates = List.copyOf(certificates);
  }

  /** Returns settings that use {@code proxy} for every host except loopback, or none if null. */
  public NetworkSettings withProxy(@Nullable ProxyServer proxy) {
    return new NetworkSettings(proxy, proxy, List.of(), caFile, certificates);
  }

  public boolean hasProxy() {
    return httpProxy != null || httpsProxy != null;
  }

  /** Returns the proxy for an HTTP or WebSocket {@code url}, or empty for a direct connection. */
  public Optional<ProxyServer> findProxy(URI url) {
    boolean secure = String.valueOf(url.getScheme()).matches("(?i)https|wss");
    // URI has no host or port if the name contains an underscore, as container names may.
    String authority = requireNonNullElse(url.getRawAuthority(), "").replaceFirst(".*@", "");
    String host = authority.replaceFirst(":\\d{1,5}$", "");
    int defaultPort = secure ? 443 : 80;
    int port =
        host.equals(authority)
            ? defaultPort
            : Integer.parseInt(authority.substring(host.length() + 1));
    return Optional.ofNullable(secure ? httpsProxy : httpProxy)
        .filter(_ -> !NoProxyRule.isLoopback(host))
        .filter(_ -> noProxy.stream().noneMatch(rule -> NoProxyRule.matchesHost(rule, host, port)));
  }

  /**
   * Returns the environment variables that apply these settings to a child process. They contain
   * the proxy credentials.
   *
   * @param overriddenNames variables that the caller sets, which are omitted in either letter case
   */
  public Map<String, String> toEnvironment(Set<String> overriddenNames) {
    Map<String, String> variables = new HashMap<>();
    if (httpProxy != null) {
      variables.put("HTTP_PROXY", httpProxy.toUrl().value());
    }
    if (httpsProxy != null) {
      variables.put("HTTPS_PROXY", httpsProxy.toUrl().value());
    }
    if (hasProxy()) {
      List<String> rules = new ArrayList<>(List.of("localhost", "127.0.0.1", "::1"));
      rules.addAll(noProxy);
      // Most programs accept * only as the entire value.
      variables.put("NO_PROXY", noProxy.contains("*") ? "*" : String.join(",", rules));
      Map.copyOf(variables)
          .forEach((name, value) -> variables.put(name.toLowerCase(Locale.ROOT), value));
      variables.put("NODE_USE_ENV_PROXY", "1");
    }
    // SSL_CERT_FILE is not set, because it would replace the system's authorities.
    if (caFile != null) {
      variables.put("NODE_EXTRA_CA_CERTS", caFile.toString());
      variables.put("CODEX_CA_CERTIFICATE", caFile.toString());
    }
    variables.keySet().removeIf(name -> overriddenNames.stream().anyMatch(name::equalsIgnoreCase));
    return variables;
  }
}
