/** The contract tests that every agent runtime inherits. */
@NullMarked
package dev.laneway.testkit.runtime;

import org.jspecify.annotations.NullMarked;
