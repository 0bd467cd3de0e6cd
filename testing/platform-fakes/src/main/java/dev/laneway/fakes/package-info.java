/** Strict fakes of the chat platforms on loopback, one package per platform. */
@NullMarked
package dev.laneway.fakes;

import org.jspecify.annotations.NullMarked;
