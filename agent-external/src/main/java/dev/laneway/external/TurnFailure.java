package dev.laneway.external;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The cause of a failed turn.
 *
 * @param detail the agent's error text, which must not reach the chat
 */
record TurnFailure(Kind kind, String detail) {
  private static final int MAX_DETAIL_LENGTH = 2000;

  /** Errors that retrying cannot resolve, although servers send them as HTTP 429 or 500. */
  private static final Pattern ACCOUNT_ERROR =
      Pattern.compile(
          "(?i)insufficient_quota|(usage|spend)[ _]?limit|billing|credit"
              + " balance|\"unauthorized\"|modelNotFound|authentication required");

  private static final Pattern CONTENT_ERROR =
      Pattern.compile("(?i)image input is not supported|contextWindowExceeded");
  private static final Pattern HTTP_STATUS =
      Pattern.compile(
          "(?i)(?:^|status(?: ?code)?\"?:? ?|\\bhttp |error:? \\(?|\"code\": ?)([45]\\d\\d)\\b");
  private static final Pattern TRANSIENT_ERROR =
      Pattern.compile(
          "(?i)overloaded|rate[ _]?limit|too many requests|server_?error|(service|flex|capacity)["
              + " _]?unavailable|connection ?(error|failed|refused|reset)|stream"
              + " ?disconnected|fetch failed|request timed out|ECONNREFUSED|ECONNRESET|ETIMEDOUT");

  enum Kind {
    /** The provider is unavailable, and a later attempt may succeed. */
    TRANSIENT,
    /** Every request fails until an operator acts. */
    PERMANENT,
    /** Only this turn is known to be affected. */
    REQUEST
  }

  /**
   * Classifies an agent's error, which no protocol standardizes.
   *
   * @param error the message, followed by any structured data as JSON
   * @param retryable true if the agent itself considers the error transient
   */
  static TurnFailure classifyError(String agentName, String error, boolean retryable) {
    String text =
        error.length() <= MAX_DETAIL_LENGTH ? error : error.substring(0, MAX_DETAIL_LENGTH);
    return new TurnFailure(classifyText(text, retryable), agentName + ": " + text);
  }

  private static Kind classifyText(String text, boolean retryable) {
    if (CONTENT_ERROR.matcher(text).find()) {
      return Kind.REQUEST;
    }
    if (!retryable && ACCOUNT_ERROR.matcher(text).find()) {
      return Kind.PERMANENT;
    }
    Matcher statusMatcher = HTTP_STATUS.matcher(text);
    if (!statusMatcher.find()) {
      return retryable || TRANSIENT_ERROR.matcher(text).find() ? Kind.TRANSIENT : Kind.REQUEST;
    }
    int status = Integer.parseInt(statusMatcher.group(1));
    return switch (status) {
      case 408, 429 -> Kind.TRANSIENT;
      case 401, 402, 403 -> Kind.PERMANENT;
      default -> status >= 500 ? Kind.TRANSIENT : Kind.REQUEST;
    };
  }
}
