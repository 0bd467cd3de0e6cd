/** A scripted A2A and AG-UI server. */
@NullMarked
package dev.laneway.fakes.remote;

import org.jspecify.annotations.NullMarked;
