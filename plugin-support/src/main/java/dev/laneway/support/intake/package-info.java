/** Ordered retry and history backfill, for platforms that do not redeliver unstored messages. */
@NullMarked
package dev.laneway.support.intake;

import org.jspecify.annotations.NullMarked;
