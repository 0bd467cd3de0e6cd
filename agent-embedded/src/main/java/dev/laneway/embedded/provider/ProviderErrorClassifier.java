package dev.laneway.embedded.provider;

import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.ModelException.Kind;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.NetworkFailures;
import dev.laneway.support.agent.ReplyTooLargeException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.MalformedURLException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Converts an I/O error to a {@link ModelException} with a category, a chat notice and a detail for
 * the operator.
 */
final class ProviderErrorClassifier {
  /** Providers have no common error code for a context overflow, so the error text is matched. */
  private static final Pattern CONTEXT_OVERFLOW_PATTERN =
      Pattern.compile(
          "context[ _](length|window|size|limit)|(prompt|input|string) (is )?too long|too many"
              + " tokens|maximum (prompt length|number of tokens)|reduce the length",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern NO_CREDIT_PATTERN =
      Pattern.compile("insufficient_quota|credit balance|spend_limit_reached|API usage limits");

  /** llama.cpp reports an image for a text-only model with HTTP 500. */
  private static final Pattern IMAGE_REJECTED_PATTERN =
      Pattern.compile(
          "image input is not supported|missing data required for image input|[Ff]ailed to load"
              + " image");

  private static final Pattern SECONDS = Pattern.compile("\\d{1,9}(\\.\\d+)?");

  /**
   * Caps {@code Retry-After}, so that an invalid header cannot disable a provider until a restart.
   */
  private static final Duration MAX_RETRY_AFTER = Duration.ofHours(1);

  private final ModelProvider provider;
  private final String modelId;
  private final Time time;

  ProviderErrorClassifier(ModelProvider provider, String modelId, Time time) {
    this.provider = provider;
    this.modelId = modelId;
    this.time = time;
  }

  ModelException classifyError(IOException error) {
    if (!(error instanceof ProviderHttpException httpError)) {
      return classifyNetworkError(error);
    }
    if (httpError.status != ProviderHttpException.UNKNOWN_STATUS
        || NO_CREDIT_PATTERN.matcher(httpError.body).find()) {
      return classifyHttpError(httpError);
    }
    return CONTEXT_OVERFLOW_PATTERN.matcher(httpError.body).find()
        ? createOverflowError(httpError.body)
        : createStreamError(httpError.body);
  }

  ModelException createTruncatedStreamError() {
    return createStreamError("the stream ended without a finish reason");
  }

  private ModelException classifyHttpError(ProviderHttpException httpError) {
    int status = httpError.status;
    String errorText = "HTTP " + status + " " + httpError.body;
    String statusSuffix = status == ProviderHttpException.UNKNOWN_STATUS ? "" : " (" + status + ")";
    if (status == 402 || NO_CREDIT_PATTERN.matcher(httpError.body).find()) {
      return createException(
          Kind.PERMANENT, "the model's account is out of credit" + statusSuffix, errorText, "");
    }
    if (status == 408
        || status == 429
        || (status >= 500 && !IMAGE_REJECTED_PATTERN.matcher(httpError.body).find())) {
      return createException(
              status == 500 ? Kind.INTERNAL_ERROR : Kind.TRANSIENT,
              (status == 429
                      ? "the model's server is limiting requests"
                      : "the model's server is failing")
                  + statusSuffix,
              errorText,
              "")
          .withRetryAfter(parseRetryAfter(httpError.retryAfter));
    }
    if (CONTEXT_OVERFLOW_PATTERN.matcher(httpError.body).find()) {
      return createOverflowError(errorText);
    }
    if (status == 413) {
      return createException(
          Kind.REQUEST_TOO_LARGE,
          "the request is too large for the model's server" + statusSuffix,
          errorText,
          "");
    }
    if (status == 401 || status == 403) {
      return createException(
          Kind.PERMANENT,
          "the model's server denied access" + statusSuffix,
          errorText,
          "Check the key of " + provider.id() + ".");
    }
    if ((status == 404 && !httpError.body.contains("image input")) || status < 400) {
      return createException(
          Kind.PERMANENT,
          "the model was not found at its URL" + statusSuffix,
          errorText,
          "Check the model's name and " + provider.formatConfigKey("baseUrl") + ".");
    }
    return createException(
        Kind.CONTENT_REJECTED,
        "the model's server refused the request" + statusSuffix,
        errorText,
        "");
  }

  private ModelException classifyNetworkError(IOException error) {
    String errorText = error.toString();
    String remediation =
        "Check that the server is running, and " + provider.formatConfigKey("baseUrl") + ".";
    return switch (error) {
      case ReplyTooLargeException tooLarge ->
          createException(
              Kind.INVALID_REPLY,
              "the model's response is too large",
              String.valueOf(tooLarge.getMessage()),
              "Set its maxTokens in " + provider.formatConfigKey("models") + ".");
      case MalformedURLException _ ->
          createException(
              Kind.PERMANENT,
              "the model's server is misconfigured",
              errorText,
              "Check " + provider.formatConfigKey("baseUrl") + " and the header names.");
      case SSLHandshakeException _, SSLPeerUnverifiedException _ ->
          createException(
              isCertificateFailure(error) ? Kind.PERMANENT : Kind.TRANSIENT,
              "no secure connection to the model's server could be made",
              errorText,
              remediation);
      case IOException _ when isConnectFailure(error) ->
          createException(
              Kind.TRANSIENT, "the model's server could not be reached", errorText, remediation);
      case InterruptedIOException _ ->
          createException(
              Kind.TRANSIENT,
              "the model's response timed out",
              errorText,
              "See " + provider.formatConfigKey("timeoutSeconds") + ".");
      default -> createStreamError(errorText);
    };
  }

  private static boolean isCertificateFailure(IOException error) {
    return error instanceof SSLPeerUnverifiedException
        || error.getCause() instanceof CertificateException;
  }

  private boolean isConnectFailure(IOException error) {
    return NetworkFailures.classify(provider.id(), error).failure() instanceof Failure.Unavailable;
  }

  /**
   * Parses {@code retryAfter}, which is in seconds or an HTTP date. Returns zero if it is absent or
   * invalid.
   */
  private Duration parseRetryAfter(@Nullable String retryAfter) {
    if (retryAfter == null) {
      return Duration.ZERO;
    }
    Instant now = time.instant();
    Instant requestedTime =
        SECONDS.matcher(retryAfter).matches()
            ? now.plusMillis((long) (Double.parseDouble(retryAfter) * 1000))
            : new Headers.Builder()
                .addUnsafeNonAscii("Retry-After", retryAfter)
                .build()
                .getInstant("Retry-After");
    return requestedTime == null || requestedTime.isBefore(now)
        ? Duration.ZERO
        : Collections.min(List.of(Duration.between(now, requestedTime), MAX_RETRY_AFTER));
  }

  private ModelException createStreamError(String errorText) {
    return createException(Kind.TRANSIENT, "the model's response was interrupted", errorText, "");
  }

  private ModelException createOverflowError(String errorText) {
    return createException(
        Kind.CONTEXT_OVERFLOW,
        "the conversation is too long for the model",
        errorText,
        "Set its contextWindow in " + provider.formatConfigKey("models") + ".");
  }

  private ModelException createException(
      Kind kind, String notice, String errorText, String remediation) {
    String redactedText =
        ModelTexts.truncateMiddle(provider.redactSecrets(errorText), 600)
            .replaceAll("\\s+", " ")
            .strip();
    return new ModelException(
        kind,
        notice,
        "%s/%s at %s: %s. %s"
            .formatted(provider.id(), modelId, provider.baseUrl(), redactedText, remediation)
            .strip());
  }
}
