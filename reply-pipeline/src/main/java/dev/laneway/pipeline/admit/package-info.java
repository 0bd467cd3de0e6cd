/** Admission checks for inbound messages, and the mapping of messages to sessions. */
@NullMarked
package dev.laneway.pipeline.admit;

import org.jspecify.annotations.NullMarked;
