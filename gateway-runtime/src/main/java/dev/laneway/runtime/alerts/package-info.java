/** Alerts to the owners when a channel, a provider or the storage fails and recovers. */
@NullMarked
package dev.laneway.runtime.alerts;

import org.jspecify.annotations.NullMarked;
