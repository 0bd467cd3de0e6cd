/** The workload from which the JVM records its AOT caches. */
@NullMarked
package dev.laneway.app.training;

import org.jspecify.annotations.NullMarked;
