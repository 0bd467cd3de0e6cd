/** Terminal output helpers shared by the command line and the terminal UI. */
@NullMarked
package dev.laneway.app.terminal;

import org.jspecify.annotations.NullMarked;
