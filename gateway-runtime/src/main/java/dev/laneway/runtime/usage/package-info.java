/** Reports of token usage and its cost. */
@NullMarked
package dev.laneway.runtime.usage;

import org.jspecify.annotations.NullMarked;
