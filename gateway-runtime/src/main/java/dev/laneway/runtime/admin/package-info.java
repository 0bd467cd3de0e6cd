/** The admin API and record retention. */
@NullMarked
package dev.laneway.runtime.admin;

import org.jspecify.annotations.NullMarked;
