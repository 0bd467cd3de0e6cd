/** Parsing and formatting of the short texts that configuration, commands and notices share. */
@NullMarked
package dev.laneway.plugin.text;

import org.jspecify.annotations.NullMarked;
