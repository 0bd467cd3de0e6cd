/** The checks of {@code laneway doctor --live}, which use a real chat. */
@NullMarked
package dev.laneway.runtime.livecheck;

import org.jspecify.annotations.NullMarked;
