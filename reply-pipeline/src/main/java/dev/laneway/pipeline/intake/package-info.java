/** Inbound processing: deduplication, admission, and routing to a command or a queue. */
@NullMarked
package dev.laneway.pipeline.intake;

import org.jspecify.annotations.NullMarked;
