/** Pass/fail endurance tests of the packaged gateway: crash recovery and soak. */
@NullMarked
package dev.laneway.benchmarks.endurance;

import org.jspecify.annotations.NullMarked;
