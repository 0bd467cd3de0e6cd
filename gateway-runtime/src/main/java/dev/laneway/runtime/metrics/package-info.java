/**
 * Serves {@code /metrics}. Labels are channels, accounts, lanes and enum values, never sessions or
 * senders, so their cardinality is bounded.
 */
@NullMarked
package dev.laneway.runtime.metrics;

import org.jspecify.annotations.NullMarked;
