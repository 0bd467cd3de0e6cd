package dev.laneway.pipeline.api;

/**
 * The rollback cause that a task receives when another task of its transaction threw {@code cause}.
 */
public final class CollateralRollbackException extends RuntimeException {
  public CollateralRollbackException(RuntimeException cause) {
    super("another task failed the transaction", cause);
  }
}
