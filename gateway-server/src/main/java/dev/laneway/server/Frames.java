package dev.laneway.server;

import dev.laneway.plugin.server.MethodException;
import dev.laneway.server.auth.AuthenticationException;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Factories for outbound frames. Component names are protocol fields. */
final class Frames {
  private static final Logger log = LoggerFactory.getLogger(Frames.class);

  record EventFrame(String type, String event, Object payload) {}

  record SuccessFrame(String type, String id, boolean ok, Object payload) {}

  record ErrorFrame(String type, String id, boolean ok, ErrorBody error) {}

  record ErrorBody(String code, String message, @Nullable Map<String, String> details) {}

  private Frames() {}

  static EventFrame createEvent(String name, Object payload) {
    return new EventFrame("event", name, payload);
  }

  static SuccessFrame createSuccess(String id, Object payload) {
    return new SuccessFrame("res", id, true, payload);
  }

  static ErrorFrame createError(String id, Throwable thrown) {
    Throwable cause =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    return new ErrorFrame(
        "res",
        id,
        false,
        switch (cause) {
          case MethodException exception ->
              new ErrorBody(exception.code().name(), String.valueOf(exception.getMessage()), null);
          case AuthenticationException exception ->
              new ErrorBody(
                  MethodException.Code.INVALID_REQUEST.name(),
                  String.valueOf(exception.getMessage()),
                  Map.of("code", exception.getReason().name()));
          default -> {
            log.error("A request failed", cause);
            yield new ErrorBody(
                MethodException.Code.UNAVAILABLE.name(),
                "internal error; see the gateway log",
                null);
          }
        });
  }
}
