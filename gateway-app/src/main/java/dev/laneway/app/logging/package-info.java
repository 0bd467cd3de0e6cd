/** Logging to standard error, as text or JSON, with secrets redacted. */
@NullMarked
package dev.laneway.app.logging;

import org.jspecify.annotations.NullMarked;
