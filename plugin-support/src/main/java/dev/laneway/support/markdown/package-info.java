/**
 * Converts model Markdown to platform messages.
 *
 * <pre>
 * Markdown → BlockRenderer → MarkedDocument → ChunkSplitter → StyledText → Dialect → Chunk
 * </pre>
 *
 * <p>A channel implements {@link dev.laneway.support.markdown.Markup}, or {@link
 * dev.laneway.support.markdown.Dialect} if styles are sent separately from the text, and calls
 * {@link dev.laneway.support.markdown.Markdown#render}.
 */
@NullMarked
package dev.laneway.support.markdown;

import org.jspecify.annotations.NullMarked;
