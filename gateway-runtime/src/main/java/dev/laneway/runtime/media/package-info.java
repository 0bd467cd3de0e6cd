/** Connects attachment processing to the configuration and the model providers. */
@NullMarked
package dev.laneway.runtime.media;

import org.jspecify.annotations.NullMarked;
