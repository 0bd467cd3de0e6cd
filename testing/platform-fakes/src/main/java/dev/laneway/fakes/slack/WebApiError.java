package dev.laneway.fakes.slack;

/** Fails a call with HTTP 200 and {@code ok: false}, Slack's format for most errors. */
final class WebApiError extends RuntimeException {
  WebApiError(String code) {
    super(code, null, false, false);
  }

  static void require(boolean condition, String code) {
    if (!condition) {
      throw new WebApiError(code);
    }
  }
}
