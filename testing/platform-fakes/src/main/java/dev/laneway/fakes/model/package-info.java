/** A scriptable fake model server that implements the OpenAI and Anthropic streaming APIs. */
@NullMarked
package dev.laneway.fakes.model;

import org.jspecify.annotations.NullMarked;
