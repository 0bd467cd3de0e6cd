/** Generates mixed load on a gateway process from four channels and verifies its delivery. */
@NullMarked
package dev.laneway.fakes.load;

import org.jspecify.annotations.NullMarked;
