/** Configuration sources: JSON5 files, included files and environment variables. */
@NullMarked
package dev.laneway.config.source;

import org.jspecify.annotations.NullMarked;
