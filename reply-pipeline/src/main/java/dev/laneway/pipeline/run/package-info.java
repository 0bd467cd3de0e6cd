/** Runs: the link between the dispatcher, which grants permits, and an agent runtime. */
@NullMarked
package dev.laneway.pipeline.run;

import org.jspecify.annotations.NullMarked;
