package dev.laneway.store;

import static java.util.Map.entry;

import dev.laneway.store.api.StoreException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.postgresql.PGProperty;
import org.postgresql.ssl.DefaultJavaSSLFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Translates libpq's connection parameters to pgjdbc's properties. pgjdbc silently ignores unknown
 * names, so a parameter without an equivalent is rejected, or logged if it is only a tuning hint.
 */
final class LibpqParameters {
  private static final Logger log = LoggerFactory.getLogger(LibpqParameters.class);

  private static final Map<String, String> DRIVER_NAMES =
      Map.ofEntries(
          entry("channel_binding", "channelBinding"),
          entry("connect_timeout", "connectTimeout"),
          entry("gssencmode", "gssEncMode"),
          entry("krbsrvname", "kerberosServerName"),
          entry("require_auth", "requireAuth"),
          entry("sslnegotiation", "sslNegotiation"));

  /** These affect neither security nor the choice of server. */
  private static final Set<String> IGNORED_NAMES =
      Set.of(
          "application_name",
          "ApplicationName",
          "fallback_application_name",
          "client_encoding",
          "keepalives_idle",
          "keepalives_interval",
          "keepalives_count",
          "tcp_user_timeout",
          "sslcompression");

  private LibpqParameters() {}

  /**
   * Returns the driver properties for {@code parameters}. pgjdbc's own names pass through.
   *
   * @throws StoreException if a parameter cannot be honoured
   */
  static Map<String, String> translateParameters(
      Map<String, String> parameters, boolean hasSeveralHosts) {
    Map<String, String> properties = new HashMap<>();
    parameters.forEach((name, value) -> translateParameter(name, value, properties));
    if (hasSeveralHosts) {
      properties.putIfAbsent("targetServerType", "primary");
    }
    if (!properties.getOrDefault("connectTimeout", "0").matches("\\d{1,6}")) {
      throw createRejection("connect_timeout", "it must be a number of seconds");
    }
    applyRootCertificate(properties);
    return Map.copyOf(properties);
  }

  private static void translateParameter(
      String name, String value, Map<String, String> properties) {
    switch (name) {
      case "target_session_attrs" -> {
        requireOneOf(name, value, "any", "read-write", "primary");
        properties.put("targetServerType", "primary");
      }
      case "load_balance_hosts" -> {
        requireOneOf(name, value, "disable", "random");
        properties.put("loadBalanceHosts", Boolean.toString(value.equals("random")));
      }
      case "keepalives" -> properties.put("tcpKeepAlive", Boolean.toString(!value.equals("0")));
      case "sslmode" -> {
        requireOneOf(
            name, value, "disable", "allow", "prefer", "require", "verify-ca", "verify-full");
        properties.put(name, value);
      }
      // These values are the driver's fixed behaviour.
      case "sslsni" -> requireOneOf(name, value, "1");
      case "sslcertmode" -> requireOneOf(name, value, "allow");
      case "ssl_min_protocol_version" -> requireOneOf(name, value, "TLSv1", "TLSv1.1", "TLSv1.2");
      case "service", "replication" -> throw createRejection(name, "it is not supported");
      default -> {
        String driverName = DRIVER_NAMES.getOrDefault(name, name);
        if (IGNORED_NAMES.contains(name)) {
          log.warn("The storage.url parameter {} is not supported and has no effect", name);
        } else if (PGProperty.forName(driverName) != null) {
          properties.put(driverName, value);
        } else {
          throw createRejection(name, "the PostgreSQL JDBC driver has no equivalent");
        }
      }
    }
  }

  /**
   * libpq verifies the server whenever it has a root certificate; pgjdbc only in the verify modes.
   */
  private static void applyRootCertificate(Map<String, String> properties) {
    String rootCertificate = properties.get("sslrootcert");
    String mode = properties.get("sslmode");
    // The driver's ssl=true means verify-full.
    boolean defaultsToVerifyFull = !properties.getOrDefault("ssl", "false").equals("false");
    if (rootCertificate == null) {
      if ("require".equals(mode)
          && Files.exists(Path.of(System.getProperty("user.home"), ".postgresql", "root.crt"))) {
        properties.put("sslmode", "verify-ca");
      }
    } else if (rootCertificate.equals("system")) {
      if (mode != null && !mode.equals("verify-full")) {
        throw createRejection("sslrootcert", "the value system requires sslmode=verify-full");
      }
      if (properties.containsKey("sslcert") || properties.containsKey("sslkey")) {
        throw createRejection(
            "sslrootcert", "with sslcert or sslkey it must be a file, not system");
      }
      properties.remove("sslrootcert");
      properties.put("sslmode", "verify-full");
      properties.put("sslfactory", DefaultJavaSSLFactory.class.getName());
    } else if ("allow".equals(mode) || "prefer".equals(mode)) {
      throw createRejection(
          "sslrootcert",
          "sslmode=" + mode + " does not verify the server; use sslmode=verify-full");
    } else if ("require".equals(mode) || (mode == null && !defaultsToVerifyFull)) {
      properties.put("sslmode", "verify-ca");
    }
  }

  private static void requireOneOf(String name, String value, String... supportedValues) {
    if (!Set.of(supportedValues).contains(value)) {
      throw createRejection(name, "its supported values are " + String.join(", ", supportedValues));
    }
  }

  /** The value is omitted, because it can be a secret. */
  static StoreException createRejection(String name, String reason) {
    return new StoreException(
        "The storage.url parameter " + name + " cannot be honoured: " + reason);
  }
}
