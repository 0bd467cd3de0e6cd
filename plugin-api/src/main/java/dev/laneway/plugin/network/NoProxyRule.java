package dev.laneway.plugin.network;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One entry of a {@code NO_PROXY} list. Matching never resolves a host name. */
final class NoProxyRule {
  private static final Pattern HOST_AND_PORT = Pattern.compile("([^:]*|\\[.*]):(\\d{1,5})");
  private static final Pattern ADDRESS_RANGE = Pattern.compile("(.+)/(\\d{1,3})");

  private NoProxyRule() {}

  /**
   * Returns true if {@code rule} is {@code *}, a domain that contains {@code host}, its IP address
   * or a CIDR range that contains it. A rule that ends in a port matches only that {@code port}.
   */
  static boolean matchesHost(String rule, String host, int port) {
    Matcher withPort = HOST_AND_PORT.matcher(rule);
    if (withPort.matches()) {
      return Integer.parseInt(withPort.group(2)) == port
          && matchesHost(withPort.group(1), host, port);
    }
    if (rule.equals("*")) {
      return true;
    }
    return parseAddress(host)
        .map(address -> containsAddress(rule, address))
        .orElseGet(() -> ("." + normalizeDomain(host)).endsWith("." + normalizeDomain(rule)));
  }

  static boolean isLoopback(String host) {
    return parseAddress(host)
        .map(address -> address.isLoopbackAddress() || address.isAnyLocalAddress())
        .orElseGet(() -> matchesHost("localhost", host, 0));
  }

  private static boolean containsAddress(String rule, InetAddress address) {
    Matcher range = ADDRESS_RANGE.matcher(rule);
    boolean isRange = range.matches();
    byte[] actual = address.getAddress();
    int hostBits = isRange ? actual.length * Byte.SIZE - Integer.parseInt(range.group(2)) : 0;
    return parseAddress(isRange ? range.group(1) : rule)
        .map(InetAddress::getAddress)
        .filter(expected -> expected.length == actual.length)
        .filter(expected ->
            new BigInteger(1, expected).xor(new BigInteger(1, actual)).bitLength() <= hostBits)
        .isPresent();
  }

  private static String normalizeDomain(String domain) {
    return domain.toLowerCase(Locale.ROOT).replaceAll("^\\*?\\.|\\.$", "");
  }

  private static Optional<InetAddress> parseAddress(String text) {
    try {
      return Optional.of(InetAddress.ofLiteral(text));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }
}
