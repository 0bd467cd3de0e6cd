/** The pipeline's configuration, and the precedence that resolves a message's queue settings. */
@NullMarked
package dev.laneway.pipeline.api.settings;

import org.jspecify.annotations.NullMarked;
