/** The child process that parses documents and scales images. */
@NullMarked
package dev.laneway.mediaworker;

import org.jspecify.annotations.NullMarked;
