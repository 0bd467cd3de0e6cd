/** The picocli commands and their output formatting. */
@NullMarked
package dev.laneway.app.cli;

import org.jspecify.annotations.NullMarked;
