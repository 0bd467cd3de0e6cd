/** The implementations of the {@code api} interfaces. */
@NullMarked
package dev.laneway.pipeline.service;

import org.jspecify.annotations.NullMarked;
