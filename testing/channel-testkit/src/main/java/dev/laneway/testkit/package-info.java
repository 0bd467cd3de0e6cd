/** Test support for channels: an inheritable contract suite and in-memory gateway services. */
@NullMarked
package dev.laneway.testkit;

import org.jspecify.annotations.NullMarked;
