/**
 * The only part of the pipeline that other modules may use, together with its subpackages.
 *
 * <p>All state belongs to one writer thread. A method that takes a {@link
 * dev.laneway.pipeline.api.Transaction} must be called from a task of the {@link
 * dev.laneway.pipeline.api.TransactionLoop}; each type states which of its other methods are
 * thread-safe.
 */
@NullMarked
package dev.laneway.pipeline.api;

import org.jspecify.annotations.NullMarked;
