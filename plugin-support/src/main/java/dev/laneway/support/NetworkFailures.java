package dev.laneway.support;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Classifies network errors by whether the request may have reached the server. */
public final class NetworkFailures {
  private static final int MAX_CAUSE_DEPTH = 10;

  private NetworkFailures() {}

  /**
   * Returns an exception with {@link Failure.Unavailable} if no connection was established, and
   * with {@link Failure.Uncertain} otherwise. The HTTP client's automatic retries must be disabled,
   * or a failed second connection would mask a delivered first request.
   *
   * @param platform the platform name for the exception message
   * @param error an {@link IOException}, or an SDK exception that wraps one
   */
  public static ChannelException classify(String platform, Throwable error) {
    List<Throwable> causes =
        Stream.iterate(error, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSE_DEPTH)
            .toList();
    Optional<Throwable> connectFailure =
        causes.stream().filter(NetworkFailures::isConnectFailure).findFirst();
    return connectFailure.isPresent()
        ? new ChannelException(
            new Failure.Unavailable(),
            "cannot connect to " + platform + ": " + describeError(connectFailure.get()),
            error)
        : new ChannelException(
            new Failure.Uncertain(),
            platform + " did not answer: " + describeError(causes.getLast()),
            error);
  }

  static boolean isConnectFailure(Throwable error) {
    return switch (error) {
      case ConnectException _,
          UnknownHostException _,
          UnresolvedAddressException _,
          NoRouteToHostException _,
          HttpConnectTimeoutException _,
          SSLHandshakeException _,
          SSLPeerUnverifiedException _ ->
          true;
      // Connect and read timeouts share this type. If the message changes, the result is Uncertain,
      // which is safe.
      case SocketTimeoutException timeout ->
          "Connect timed out".equalsIgnoreCase(timeout.getMessage());
      default -> false;
    };
  }

  private static String describeError(Throwable error) {
    return requireNonNullElse(error.getMessage(), error.getClass().getSimpleName());
  }
}
