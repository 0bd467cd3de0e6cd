/** What the gateway passes to a plugin. */
@NullMarked
package dev.laneway.plugin.context;

import org.jspecify.annotations.NullMarked;
