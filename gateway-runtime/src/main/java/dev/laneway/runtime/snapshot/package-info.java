/** The immutable snapshot of the applied configuration, which every component reads. */
@NullMarked
package dev.laneway.runtime.snapshot;

import org.jspecify.annotations.NullMarked;
