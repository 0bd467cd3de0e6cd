/** Runs the gateway as a child process and connects to it as a client. */
@NullMarked
package dev.laneway.fakes.gateway;

import org.jspecify.annotations.NullMarked;
