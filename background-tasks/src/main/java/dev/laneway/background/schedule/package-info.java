/** Time-triggered work: cron jobs and heartbeats. */
@NullMarked
package dev.laneway.background.schedule;

import org.jspecify.annotations.NullMarked;
