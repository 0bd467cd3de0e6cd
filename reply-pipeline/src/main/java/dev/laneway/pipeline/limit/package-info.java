/** Rate limiting and bounded caches that run on the transaction loop's clock. */
@NullMarked
package dev.laneway.pipeline.limit;

import org.jspecify.annotations.NullMarked;
