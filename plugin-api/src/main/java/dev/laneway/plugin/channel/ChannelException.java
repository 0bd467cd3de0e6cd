package dev.laneway.plugin.channel;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A failed platform call. Operators see the message, so it must state the cause and contain no
 * credential.
 */
public final class ChannelException extends Exception {
  private final transient Failure failure;

  public ChannelException(Failure failure, String message) {
    this(failure, message, null);
  }

  public ChannelException(Failure failure, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.failure = failure;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  public Failure failure() {
    return failure;
  }
}
