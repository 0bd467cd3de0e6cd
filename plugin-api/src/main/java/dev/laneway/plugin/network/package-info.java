/** The operator's proxy and certificate settings for outbound connections. */
@NullMarked
package dev.laneway.plugin.network;

import org.jspecify.annotations.NullMarked;
