package dev.laneway.store;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.store.api.StoreException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection URL in libpq or JDBC syntax.
 *
 * @param address the hosts, ports and database name, which are safe to log
 * @param options the driver's properties: the user, the password and the translated parameters
 */
record PostgresUrl(String address, Map<String, String> options) {
  private static final Pattern URL_PATTERN =
      Pattern.compile(
          "(?i:(?:jdbc:)?postgres(?:ql)?)://(?:([^:/?]*)(?::([^/?]*))?@)?([^@/?]*)(?:/([^@?]*))?(?:\\?(.*))?");

  static PostgresUrl parse(String url) {
    Matcher matcher = URL_PATTERN.matcher(url.strip());
    try {
      if (!matcher.matches()) {
        throw new IllegalArgumentException();
      }
      Map<String, String> options = new HashMap<>();
      Optional.ofNullable(matcher.group(1)).ifPresent(user -> options.put("user", decode(user)));
      Optional.ofNullable(matcher.group(2))
          .ifPresent(password -> options.put("password", decode(password)));
      for (String parameter : requireNonNullElse(matcher.group(5), "").split("&", -1)) {
        String[] pair = parameter.split("=", 2);
        if (pair.length == 2 && pair[0].matches("\\w+")) {
          options.put(pair[0], decode(pair[1]));
        } else if (parameter.equals("ssl")) {
          options.put("ssl", "true");
        } else if (!parameter.isEmpty()) {
          throw new IllegalArgumentException();
        }
      }
      // As in libpq, an empty value selects the default.
      options.values().removeIf(String::isEmpty);
      String hosts = resolveHosts(matcher.group(3), options.remove("host"), options.remove("port"));
      String database =
          Optional.ofNullable(options.remove("dbname"))
              .map(name -> URLEncoder.encode(name, StandardCharsets.UTF_8))
              .orElse(requireNonNullElse(matcher.group(4), "").replace("+", "%2B"));
      return new PostgresUrl(
          hosts + "/" + database,
          LibpqParameters.translateParameters(options, hosts.contains(",")));
    } catch (IllegalArgumentException _) {
      // The cause is omitted because it can contain the password.
      throw new StoreException(
          "storage.url is not of the form postgresql://user:password@host:port/database. In a"
              + " password, write / as %2F, ? as %3F and % as %25");
    }
  }

  /** Applies the {@code host} and {@code port} parameters, which override the URL's authority. */
  private static String resolveHosts(
      String authority, @Nullable String hostParameter, @Nullable String portParameter) {
    List<String> authorities = List.of(decode(authority).split(",", -1));
    List<String> hosts =
        hostParameter == null
            ? authorities.stream().map(entry -> entry.replaceFirst(":\\d+$", "")).toList()
            : Stream.of(hostParameter.split(",", -1))
                .map(host -> host.contains(":") ? "[" + host + "]" : host)
                .toList();
    List<String> ports =
        portParameter == null
            ? authorities.stream()
                .map(entry -> entry.replaceFirst("^.*?(?::(\\d+))?$", "$1"))
                .toList()
            : List.of(portParameter.split(",", -1));
    if (ports.size() != 1 && ports.size() != hosts.size()) {
      throw LibpqParameters.createRejection("port", "it must list one port, or one for each host");
    }
    StringJoiner addresses = new StringJoiner(",");
    for (int i = 0; i < hosts.size(); i++) {
      String host = hosts.get(i);
      String port = ports.get(ports.size() == 1 ? 0 : i);
      if (host.isEmpty() || host.startsWith("/") || host.startsWith("@")) {
        throw LibpqParameters.createRejection(
            "host", "Unix-domain sockets are not supported; specify a TCP host, such as localhost");
      }
      if (!host.matches("[\\w.-]+|\\[[\\w:.%]+]")
          || !port.matches("|[1-9]\\d{0,4}")
          || (!port.isEmpty() && Integer.parseInt(port) > 65_535)) {
        throw new IllegalArgumentException();
      }
      addresses.add(port.isEmpty() ? host : host + ":" + port);
    }
    return addresses.toString();
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
  }

  Properties toProperties() {
    Properties properties = new Properties();
    properties.putAll(options);
    return properties;
  }

  @Override
  public String toString() {
    return "postgresql://" + address;
  }
}
