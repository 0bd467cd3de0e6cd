package dev.laneway.background.schedule;

import dev.laneway.store.model.MessageSource;

/**
 * Reports credentials that the pipeline's access rules do not cover, such as web chat invitations.
 */
@FunctionalInterface
public interface CredentialRevocations {
  /**
   * Returns true if the sender's credential is revoked. Called on the writer thread when a job
   * fires.
   */
  boolean isRevoked(MessageSource source);
}
