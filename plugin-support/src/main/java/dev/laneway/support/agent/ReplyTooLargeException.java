package dev.laneway.support.agent;

import java.io.IOException;

/** A response that exceeds a size limit. Its stream is closed without being read further. */
public final class ReplyTooLargeException extends IOException {
  public ReplyTooLargeException(String subject, long limit, String unit) {
    super(subject + " exceeds " + limit + " " + unit);
  }
}
