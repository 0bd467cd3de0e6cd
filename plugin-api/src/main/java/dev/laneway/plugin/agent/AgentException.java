package dev.laneway.plugin.agent;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Fails a run. The message is sent to the chat, so it must not contain a provider's raw response.
 */
public sealed class AgentException extends Exception permits ProviderUnavailableException {
  private final String detail;

  /**
   * Creates an exception without a cause.
   *
   * @param notice a clause for the chat, such as "the model's server refused the request (400)"
   * @param detail the cause and its remediation, for the log and {@code laneway why}
   */
  public AgentException(String notice, String detail) {
    this(notice, detail, null);
  }

  public AgentException(String notice, String detail, @Nullable Throwable cause) {
    super(requireNonNull(notice, "notice must not be null"), cause);
    this.detail = requireNonNull(detail, "detail must not be null");
  }

  public String getDetail() {
    return detail;
  }
}
