/** The start and stop contract of the gateway's components. */
@NullMarked
package dev.laneway.runtime.lifecycle;

import org.jspecify.annotations.NullMarked;
