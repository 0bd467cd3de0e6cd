/** The provider-independent model interface that the agent loop uses. */
@NullMarked
package dev.laneway.embedded.model;

import org.jspecify.annotations.NullMarked;
