package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code diagnostics.otel} section. */
public record OtelConfig(
    @Setting("Whether traces are exported. If absent, they are if endpoint is set.")
        @Nullable Boolean enabled,
    @Setting("The OTLP/HTTP receiver, with or without /v1/traces; http://localhost:4318 if absent.")
        @Nullable URI endpoint,
    @Setting(
            value = "The OTLP encoding; only http/protobuf is supported.",
            byDefault = OtelConfig.PROTOCOL)
        String protocol,
    @Setting("Extra request headers, such as a credential.") Map<String, Secret> headers,
    @Setting(value = "The service.name of the traces.", byDefault = "laneway") String serviceName,
    @Setting(value = "The fraction of messages that are traced.", byDefault = "1", min = 0, max = 1)
        double sampleRate,
    @Setting(value = "The interval between exports.", byDefault = "2s") Duration flushIntervalMs,
    @Setting("Whether spans contain the text of messages, answers and tool calls.")
        ContentCapture captureContent) {
  private static final String PROTOCOL = "http/protobuf";
  private static final String TRACES_PATH = "/v1/traces";

  /** The {@code captureContent} key, which also accepts a bare boolean. */
  public record ContentCapture(
      @Setting(value = "Whether the text is exported.", byDefault = "false", shorthand = true)
          boolean enabled) {}

  public OtelConfig {
    if (endpoint != null
        && (!String.valueOf(endpoint.getScheme()).matches("https?")
            || endpoint.getRawAuthority().contains("@")
            || endpoint.getRawQuery() != null)) {
      throw new IllegalArgumentException(
          "endpoint must be an http or https URL without credentials or a query; put credentials in"
              + " headers");
    }
    if (!protocol.equals(PROTOCOL) && isEnabled(enabled, endpoint)) {
      throw new IllegalArgumentException(
          "protocol must be " + PROTOCOL + ", not \"" + protocol + "\"");
    }
    if (!flushIntervalMs.isPositive()) {
      throw new IllegalArgumentException("flushIntervalMs must be greater than 0");
    }
    headers.forEach((name, secret) -> {
      if (!name.matches("[!-~&&[^:]]+") || !secret.value().matches("[ -~]*")) {
        throw new IllegalArgumentException(
            "headers." + name + " must have a printable ASCII name and value");
      }
    });
  }

  public boolean isEnabled() {
    return isEnabled(enabled, endpoint);
  }

  private static boolean isEnabled(@Nullable Boolean enabled, @Nullable URI endpoint) {
    return requireNonNullElse(enabled, endpoint != null);
  }

  public URI getTracesUrl() {
    String base =
        (endpoint == null ? "http://localhost:4318" : endpoint.toString()).replaceFirst("/+$", "");
    return URI.create(base.endsWith(TRACES_PATH) ? base : base + TRACES_PATH);
  }
}
