package dev.laneway.server;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Validates the {@code Origin} header against cross-site requests and the {@code Host} header
 * against DNS rebinding. Forwarding headers never grant access.
 */
final class OriginValidator {
  private static final List<String> FORWARDING_HEADERS =
      List.of("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip");

  private final Set<String> allowedHosts = new HashSet<>(Set.of("localhost"));
  private final Set<String> allowedOrigins = new HashSet<>();
  private final boolean authDisabled;

  OriginValidator(GatewayConfig config) {
    config.allowedHosts().forEach(host -> allowedHosts.add(toLowerCase(host)));
    config.controlUi().allowedOrigins().forEach(origin -> allowedOrigins.add(toOrigin(origin)));
    allowedHosts.add(toLowerCase(config.getBindHost()));
    if (config.publicUrl() != null) {
      allowedHosts.add(toLowerCase(config.publicUrl().getHost()));
      allowedOrigins.add(toOrigin(config.publicUrl()));
    }
    authDisabled = config.auth().mode() == GatewayConfig.AuthMode.NONE;
  }

  /** Returns the reason to reject a request with these headers, or empty if it is allowed. */
  Optional<String> findRejectionReason(HttpHeaders headers) {
    String authority = toLowerCase(headers.get(HttpHeaderNames.HOST, ""));
    int colonIndex = authority.lastIndexOf(':');
    String host =
        colonIndex > authority.lastIndexOf(']') ? authority.substring(0, colonIndex) : authority;
    // An IP literal is not subject to DNS rebinding.
    if (!allowedHosts.contains(host)
        && !NetUtil.isValidIpV4Address(host)
        && !NetUtil.isValidIpV6Address(host)) {
      return Optional.of(
          "The Host header is not allowed. Set gateway.publicUrl or add it to"
              + " gateway.allowedHosts.");
    }
    String origin = headers.get(HttpHeaderNames.ORIGIN);
    if (origin != null
        && !allowedOrigins.contains(toLowerCase(origin))
        && !toLowerCase(origin).equals("http://" + authority)
        && !toLowerCase(origin).equals("https://" + authority)) {
      return Optional.of(
          "The Origin header is not allowed. Set gateway.publicUrl or add it to"
              + " gateway.controlUi.allowedOrigins.");
    }
    if (authDisabled && FORWARDING_HEADERS.stream().anyMatch(headers::contains)) {
      return Optional.of(
          "The request came through a proxy, which needs gateway.auth.mode token or password.");
    }
    return Optional.empty();
  }

  /** Formats {@code url} as a browser formats an {@code Origin} header. */
  static String toOrigin(URI url) {
    String scheme = toLowerCase(url.getScheme());
    boolean isDefaultPort =
        url.getPort() == -1 || url.getPort() == (scheme.equals("https") ? 443 : 80);
    return scheme + "://" + toLowerCase(url.getHost()) + (isDefaultPort ? "" : ":" + url.getPort());
  }

  private static String toLowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
