/** Load tests of the packaged gateway over its WebSocket, with a zero-latency model. */
@NullMarked
package dev.laneway.benchmarks.gateway;

import org.jspecify.annotations.NullMarked;
