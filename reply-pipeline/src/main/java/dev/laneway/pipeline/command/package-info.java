/** Chat commands, which bypass aggregation and the session queue. */
@NullMarked
package dev.laneway.pipeline.command;

import org.jspecify.annotations.NullMarked;
