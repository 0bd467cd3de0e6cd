package dev.laneway.pipeline.admit;

import java.util.Optional;

/**
 * The result of a failed admission check.
 *
 * @param remediation the setting or command that would admit the message
 * @param reply the notice for the sender; empty if none is sent
 */
public record Rejection(String reason, String remediation, String reply) {
  static Optional<Rejection> withoutReply(String reason, String remediation) {
    return Optional.of(new Rejection(reason, remediation, ""));
  }
}
