package dev.laneway.support;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Redacts registered secrets and URL passwords from outbound text. Secrets are never unregistered.
 */
public final class Scrubber {
  private static final String MASK = "***";

  /** Shorter values, such as a local model's API key "none", would match ordinary text. */
  private static final int MIN_SECRET_LENGTH = 8;

  private static final Pattern PASSWORD_IN_URL =
      Pattern.compile("(?i)(://[^/\\s:@]{0,200}:)[^/\\s@]{1,200}(?=@)|([?&;]password=)[^&;\\s]+");

  /** Sorted by descending length, so that a secret containing another is fully redacted. */
  private volatile List<String> secrets = List.of();

  public synchronized void add(Collection<String> newSecrets) {
    Stream<String> variants =
        newSecrets.stream()
            // The credential of an Authorization header can also occur without its scheme.
            .flatMap(secret -> Stream.of(secret, secret.substring(secret.lastIndexOf(' ') + 1)))
            .filter(secret -> secret.length() >= MIN_SECRET_LENGTH)
            .flatMap(
                secret -> Stream.of(secret, URLEncoder.encode(secret, StandardCharsets.UTF_8)));
    secrets =
        Stream.concat(secrets.stream(), variants)
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  public String scrub(String text) {
    String redacted = text;
    for (String secret : secrets) {
      redacted = redacted.replace(secret, MASK);
    }
    return redacted.contains("://")
        ? PASSWORD_IN_URL.matcher(redacted).replaceAll("$1$2" + MASK)
        : redacted;
  }
}
