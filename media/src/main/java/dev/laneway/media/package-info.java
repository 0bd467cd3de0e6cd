/** Converts attachments to model input. No parser runs in the gateway process. */
@NullMarked
package dev.laneway.media;

import org.jspecify.annotations.NullMarked;
