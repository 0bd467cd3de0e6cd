package dev.laneway.remote;

import dev.laneway.plugin.text.Excerpts;
import java.time.Duration;

/** A failed exchange with a remote agent. Its message is the detail for operators. */
final class RemoteFailure extends Exception {
  private static final int MAX_EXCERPT_LENGTH = 300;
  private static final String UNAVAILABLE_NOTICE = "the remote agent is unavailable";

  enum Kind {
    /** Transient, and the server did not accept the request. */
    UNAVAILABLE,
    /** Transient, and the server may be executing the request. */
    DISCONNECTED,
    /** Every request fails until an operator acts. */
    MISCONFIGURED,
    /** Only this request fails. */
    REQUEST
  }

  private final Kind kind;
  private final String notice;
  private final int code;
  private final Duration retryAfter;

  /** Creates a failure; {@code code} is an HTTP status, a JSON-RPC error code, or 0. */
  RemoteFailure(Kind kind, String notice, String detail, int code, Duration retryAfter) {
    super(detail);
    this.kind = kind;
    this.notice = notice;
    this.code = code;
    this.retryAfter = retryAfter;
  }

  static RemoteFailure ofTransient(Kind kind, String detail, Duration retryAfter) {
    return new RemoteFailure(kind, UNAVAILABLE_NOTICE, detail, 0, retryAfter);
  }

  static RemoteFailure ofRequest(String notice, String detail) {
    return new RemoteFailure(Kind.REQUEST, notice, detail, 0, Duration.ZERO);
  }

  static RemoteFailure ofMalformedOutput(String detail) {
    return ofRequest("the remote agent sent malformed output", detail);
  }

  static RemoteFailure ofExcessiveOutput(String detail) {
    return ofRequest("the remote agent sent too much output", detail);
  }

  static RemoteFailure ofAgentError(String serverText) {
    return ofRequest(
        "the remote agent reported an error", "The agent reported: " + quoteText(serverText));
  }

  static RemoteFailure ofConfiguration(String detail) {
    return new RemoteFailure(
        Kind.MISCONFIGURED,
        "the remote agent is not configured correctly",
        detail,
        0,
        Duration.ZERO);
  }

  /** Shortens a server's text for a detail. */
  static String quoteText(String text) {
    return Excerpts.truncateToLine(text, MAX_EXCERPT_LENGTH);
  }

  Kind getKind() {
    return kind;
  }

  String getNotice() {
    return notice;
  }

  String getDetail() {
    return String.valueOf(getMessage());
  }

  int getCode() {
    return code;
  }

  Duration getRetryAfter() {
    return retryAfter;
  }

  boolean isTransient() {
    return kind == Kind.UNAVAILABLE || kind == Kind.DISCONNECTED;
  }
}
