package dev.laneway.embedded.config;

import java.net.URI;

final class HttpUrlValidator {
  private HttpUrlValidator() {}

  static void validateUrl(String key, URI url) {
    String scheme = url.getScheme();
    if (!("http".equalsIgnoreCase(scheme) || "https".equalsIgnoreCase(scheme))
        || url.getRawAuthority() == null) {
      throw new IllegalArgumentException(key + " must begin with http:// or https:// and a host");
    }
    if (url.getRawAuthority().contains("@")) {
      throw new IllegalArgumentException(
          key + " must not contain a user name or password; set the credential in headers");
    }
  }
}
