/** The entry point of a plugin, and the extensions that are neither channels nor agents. */
@NullMarked
package dev.laneway.plugin.spi;

import org.jspecify.annotations.NullMarked;
