package dev.laneway.runtime.config;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code network} section. */
public record NetworkConfig(
    @Setting(
            "The HTTP proxy for providers, MCP and channels, or none; overrides HTTPS_PROXY and"
                + " HTTP_PROXY.")
        @Nullable Secret proxy,
    @Setting("Hosts, domains and CIDR ranges that bypass the proxy, in addition to NO_PROXY.")
        List<String> noProxy,
    @Setting(value = "A PEM file of additional certificate authorities.", env = "LANEWAY_CA_FILE")
        @Nullable Path caFile) {
  private static final int MAX_CA_FILE_BYTES = 4 << 20;

  public NetworkConfig {
    if (proxy != null) {
      parseProxy("proxy", proxy);
    }
  }

  /** The keys that override the {@code network} section for one channel account. */
  public record AccountOverride(
      @Setting("The HTTP proxy for this account, or none; overrides network.proxy and NO_PROXY.")
          @Nullable Secret proxy) {
    public static final AccountOverride EMPTY = new AccountOverride(null);

    public AccountOverride {
      if (proxy != null) {
        parseProxy("proxy", proxy);
      }
    }

    public NetworkSettings applyTo(NetworkSettings network) {
      return proxy == null ? network : network.withProxy(parseProxy("proxy", proxy));
    }
  }

  /**
   * Combines this section with the proxy variables in {@code environment}, and reads {@code
   * caFile}.
   *
   * @throws IllegalArgumentException if a variable or the file is invalid
   */
  NetworkSettings resolveSettings(Map<String, String> environment) {
    List<String> rules =
        Stream.concat(
                noProxy.stream(),
                findVariable(environment, "NO_PROXY").map(environment::get).stream())
            .flatMap(list -> Stream.of(list.split("[,\\s]+", -1)))
            .filter(rule -> !rule.isEmpty())
            .toList();
    return new NetworkSettings(
        resolveProxy(environment, "HTTP_PROXY"),
        resolveProxy(environment, "HTTPS_PROXY"),
        rules,
        caFile == null ? null : caFile.toAbsolutePath(),
        caFile == null ? List.of() : readCertificates(caFile));
  }

  private @Nullable ProxyServer resolveProxy(Map<String, String> environment, String variable) {
    if (proxy != null) {
      return parseProxy("proxy", proxy);
    }
    return findVariable(environment, variable)
        .map(name -> parseProxy(name, new Secret(environment.getOrDefault(name, ""))))
        .orElse(null);
  }

  /** Returns the spelling of {@code name} that is set. Lower case has precedence, as in curl. */
  private static Optional<String> findVariable(Map<String, String> environment, String name) {
    return Stream.of(name.toLowerCase(Locale.ROOT), name)
        .filter(spelling -> !environment.getOrDefault(spelling, "").isBlank())
        .findFirst();
  }

  private static @Nullable ProxyServer parseProxy(String key, Secret url) {
    try {
      return url.value().isBlank() || url.value().strip().equalsIgnoreCase("none")
          ? null
          : ProxyServer.parseUrl(url.value());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(key + " is invalid: " + e.getMessage(), e);
    }
  }

  private static List<X509Certificate> readCertificates(Path file) {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IllegalArgumentException("caFile " + file + " is not a readable file");
    }
    try (InputStream input = new BufferedInputStream(Files.newInputStream(file))) {
      if (Files.size(file) > MAX_CA_FILE_BYTES) {
        throw new IOException("its size exceeds " + MAX_CA_FILE_BYTES + " bytes");
      }
      List<X509Certificate> certificates =
          CertificateFactory.getInstance("X.509").generateCertificates(input).stream()
              .map(X509Certificate.class::cast)
              .toList();
      if (certificates.isEmpty()) {
        throw new CertificateException("it contains no certificate");
      }
      return certificates;
    } catch (IOException | CertificateException e) {
      throw new IllegalArgumentException(
          "caFile " + file + " is not a PEM file of certificates: " + e.getMessage(), e);
    }
  }
}
