/** Utilities shared by plugins: backoff, reconnection, HTTP, downloads and webhook signatures. */
@NullMarked
package dev.laneway.support;

import org.jspecify.annotations.NullMarked;
