/** The export and erasure of what one sender left. */
@NullMarked
package dev.laneway.runtime.privacy;

import org.jspecify.annotations.NullMarked;
