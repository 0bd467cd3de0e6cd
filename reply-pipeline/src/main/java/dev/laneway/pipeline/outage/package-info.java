/**
 * Provider outages: a circuit breaker per provider, and the runs that are suspended until it
 * closes.
 */
@NullMarked
package dev.laneway.pipeline.outage;

import org.jspecify.annotations.NullMarked;
