/** Explains the outcome of a message from its stored records. */
@NullMarked
package dev.laneway.runtime.why;

import org.jspecify.annotations.NullMarked;
