/** Benchmarks of the web app in a real browser. */
@NullMarked
package dev.laneway.benchmarks.web;

import org.jspecify.annotations.NullMarked;
