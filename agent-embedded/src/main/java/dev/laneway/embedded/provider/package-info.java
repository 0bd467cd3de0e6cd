/**
 * Clients of remote model APIs. A {@code ModelApiCodec} defines each wire format, and {@code
 * ProviderHttpClient} sends the requests. General-purpose LLM clients are not used, because they
 * discard {@code Retry-After}, errors inside a stream, the usage of a failed call, and tool calls
 * with inconsistent indexes.
 */
@NullMarked
package dev.laneway.embedded.provider;

import org.jspecify.annotations.NullMarked;
