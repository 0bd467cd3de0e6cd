package dev.laneway.support;

import dev.laneway.plugin.config.Secret;
import java.net.URI;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Validators for configuration record constructors. Each throws an {@link IllegalArgumentException}
 * that names {@code key}.
 */
public final class ConfigChecks {
  private static final Pattern TOKEN_PATTERN = Pattern.compile("[!-~]+");

  private ConfigChecks() {}

  /**
   * Returns {@code configured} without surrounding whitespace, after checking that it is valid in
   * an HTTP header.
   */
  public static Secret token(@Nullable Secret configured, String key) {
    if (configured == null || configured.value().isBlank()) {
      throw new IllegalArgumentException(key + " is missing");
    }
    String token = configured.value().strip();
    if (!TOKEN_PATTERN.matcher(token).matches()) {
      throw new IllegalArgumentException(
          key + " must contain only printable ASCII characters, without spaces");
    }
    return new Secret(token);
  }

  public static void webUrl(URI url, String key) {
    if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
      throw new IllegalArgumentException(key + " must be an http or https URL");
    }
  }

  /** Checks that {@code path} is null or starts with a slash. */
  public static void path(@Nullable String path, String key) {
    if (path != null && !path.startsWith("/")) {
      throw new IllegalArgumentException(key + " must start with /");
    }
  }
}
