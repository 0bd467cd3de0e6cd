package dev.laneway.embedded.model;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import java.time.Duration;

/**
 * A failed model call. The message is safe to show in a chat; the provider's error is in the
 * detail.
 */
public final class ModelException extends Exception {
  /** The error category, which selects the recovery strategy. */
  public enum Kind {
    /** Retrying the same request may succeed. */
    TRANSIENT,
    /** HTTP 500, which is transient unless the request's content causes it. */
    INTERNAL_ERROR,
    /** The request exceeds a size limit other than the context window. */
    REQUEST_TOO_LARGE,
    /** The request exceeds the context window; a shorter one may succeed. */
    CONTEXT_OVERFLOW,
    /** The provider rejected the request; excluding some content may succeed. */
    CONTENT_REJECTED,
    /** The provider works, but its reply is unusable. Only another model may succeed. */
    INVALID_REPLY,
    /** Every request fails until an operator acts. */
    PERMANENT
  }

  private final Kind kind;
  private final String detail;

  private final Duration retryAfter;

  public ModelException(Kind kind, String notice, String detail) {
    this(kind, notice, detail, Duration.ZERO);
  }

  private ModelException(Kind kind, String notice, String detail, Duration retryAfter) {
    super(notice);
    this.kind = kind;
    this.detail = detail;
    this.retryAfter = retryAfter;
  }

  public ModelException withRetryAfter(Duration delay) {
    return new ModelException(kind, requireNonNull(getMessage()), detail, delay);
  }

  /** Returns the delay that the provider requested; zero if none. */
  public Duration getRetryAfter() {
    return retryAfter;
  }

  public Kind getKind() {
    return kind;
  }

  public String getDetail() {
    return detail;
  }

  public AgentException toAgentException() {
    String notice = requireNonNull(getMessage());
    return isTransient()
        ? new ProviderUnavailableException(notice, detail)
        : new AgentException(notice, detail, this);
  }

  public boolean isTransient() {
    return kind == Kind.TRANSIENT || kind == Kind.INTERNAL_ERROR;
  }
}
