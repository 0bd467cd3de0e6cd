/** The configuration of background work. */
@NullMarked
package dev.laneway.background.config;

import org.jspecify.annotations.NullMarked;
