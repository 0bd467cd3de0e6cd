package dev.laneway.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@code gateway} configuration section: bind address and authentication. */
public record GatewayConfig(
    @Setting(value = "The deployment mode; only local is supported.", byDefault = "local")
        Mode mode,
    @Setting(
            value = "The HTTP and WebSocket port; 0 selects a free port.",
            byDefault = "18789",
            env = "LANEWAY_GATEWAY_PORT",
            min = 0,
            max = 65535)
        int port,
    @Setting(
            value = "The interfaces to listen on: loopback, all (lan), or customBindHost (custom).",
            byDefault = "loopback",
            guard = true)
        Bind bind,
    @Setting("The address to listen on when bind is custom.") @Nullable String customBindHost,
    @Setting(value = "Client authentication.", guard = true) Auth auth,
    @Setting("The gateway's external URL behind a reverse proxy, used in generated links.")
        @Nullable URI publicUrl,
    @Setting("Additional host names accepted in the Host header.") List<String> allowedHosts,
    @Setting("Cross-origin settings for browsers.") ControlUi controlUi,
    @Setting("Optional HTTP APIs.") Http http) {

  public GatewayConfig {
    if (bind == Bind.CUSTOM && (customBindHost == null || customBindHost.isBlank())) {
      throw new IllegalArgumentException("bind is custom, so customBindHost must be set");
    }
    if (publicUrl != null) {
      requireOrigin("publicUrl", publicUrl);
    }
    for (String host : allowedHosts) {
      if (!host.matches("[\\w.-]+")) {
        throw new IllegalArgumentException(
            "allowedHosts must contain host names such as chat.example.com, not \"" + host + "\"");
      }
    }
    boolean remotelyReachable =
        bind != Bind.LOOPBACK
            || publicUrl != null
            || !allowedHosts.isEmpty()
            || !controlUi.allowedOrigins().isEmpty();
    if (remotelyReachable && auth.mode() == AuthMode.NONE) {
      throw new IllegalArgumentException(
          "auth.mode none works only with bind loopback and no publicUrl, allowedHosts or"
              + " allowedOrigins; use token or password");
    }
  }

  /** Returns the host that local clients connect to, formatted for a URL. */
  public String getLocalHost() {
    String host = bind == Bind.LAN ? "127.0.0.1" : getBindHost();
    return host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
  }

  String getBindHost() {
    return switch (bind) {
      case LOOPBACK -> "127.0.0.1";
      case LAN -> "0.0.0.0";
      case CUSTOM -> requireNonNull(customBindHost).strip();
    };
  }

  private static void requireOrigin(String key, URI url) {
    boolean isHttp =
        "http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme());
    if (!isHttp
        || url.getHost() == null
        || url.getPath().length() > 1
        || url.getQuery() != null
        || url.getFragment() != null
        || url.getUserInfo() != null) {
      throw new IllegalArgumentException(
          key
              + " must have only a scheme, a host and an optional port, such as"
              + " https://chat.example.com");
    }
  }

  /** The {@code gateway.http} section. */
  public record Http(@Setting("The APIs, each off by default.") HttpEndpoints endpoints) {
    public static final Http DISABLED = new Http(new HttpEndpoints(new ChatCompletions(false)));
  }

  /** The {@code gateway.http.endpoints} section. */
  public record HttpEndpoints(
      @Setting("The OpenAI-compatible API.") ChatCompletions chatCompletions) {}

  /** The {@code gateway.http.endpoints.chatCompletions} section. */
  public record ChatCompletions(
      @Setting(
              value = "Whether /v1/chat/completions and /v1/models are served.",
              byDefault = "false")
          boolean enabled) {}

  /** The deployment mode. */
  public enum Mode {
    LOCAL
  }

  /** The network interfaces that the server listens on. */
  public enum Bind {
    LOOPBACK,
    LAN,
    CUSTOM
  }

  /** The type of shared secret that authenticates clients. */
  public enum AuthMode {
    TOKEN,
    PASSWORD,
    NONE
  }

  /** The operator's credential. */
  public record Auth(
      @Setting(value = "By default, password if one is set and token otherwise.", guard = true)
          @Nullable AuthMode mode,
      @Setting(
              value = "The token; one is generated if there is none.",
              env = "LANEWAY_GATEWAY_TOKEN",
              guard = true)
          @Nullable Secret token,
      @Setting(value = "The password.", env = "LANEWAY_GATEWAY_PASSWORD", guard = true)
          @Nullable Secret password) {

    public Auth {
      if (mode == null && token != null && password != null) {
        throw new IllegalArgumentException(
            "both token and password are set, so mode must select one");
      }
      if (mode == AuthMode.PASSWORD && password == null) {
        throw new IllegalArgumentException("mode is password, but no password is set");
      }
      if ((token != null && token.value().isBlank())
          || (password != null && password.value().isBlank())) {
        throw new IllegalArgumentException("a token or password cannot be empty");
      }
    }

    /** Returns the shared secret, or empty if authentication is disabled. */
    public Optional<Secret> resolveSecret(Supplier<Secret> generatedToken) {
      return switch (requireNonNullElse(
          mode, password == null ? AuthMode.TOKEN : AuthMode.PASSWORD)) {
        case TOKEN -> Optional.of(token == null ? generatedToken.get() : token);
        case PASSWORD -> Optional.of(requireNonNull(password));
        case NONE -> Optional.empty();
      };
    }
  }

  /** Cross-origin settings for browsers. */
  public record ControlUi(
      @Setting("Origins of other web pages that may connect, such as https://tools.example.com.")
          List<URI> allowedOrigins) {
    public ControlUi {
      allowedOrigins.forEach(origin -> requireOrigin("allowedOrigins", origin));
    }
  }
}
