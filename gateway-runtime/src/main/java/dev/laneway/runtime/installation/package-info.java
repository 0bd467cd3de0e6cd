/** The state directory, environment and plugins of one installation. */
@NullMarked
package dev.laneway.runtime.installation;

import org.jspecify.annotations.NullMarked;
