/** Initial configuration and diagnostics: the {@code init} and {@code doctor} commands. */
@NullMarked
package dev.laneway.app.setup;

import org.jspecify.annotations.NullMarked;
