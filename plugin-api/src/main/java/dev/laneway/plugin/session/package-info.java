/** The client view of sessions: history, queued messages and live events. */
@NullMarked
package dev.laneway.plugin.session;

import org.jspecify.annotations.NullMarked;
