/** Hooks, posts and the OpenAI-compatible API, which submit their messages to the durable queue. */
@NullMarked
package dev.laneway.runtime.http;

import org.jspecify.annotations.NullMarked;
