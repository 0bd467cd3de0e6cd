package dev.laneway.plugin.channel;

import org.jspecify.annotations.Nullable;

/**
 * The part of an answer that is sent as one platform message. Both forms are within the length
 * limit and are stored until the chunk is sent.
 *
 * @param formatted the text in the platform's markup, opaque to the gateway; null after the
 *     platform has rejected it
 * @param plain the same text without markup or escaping
 */
public record Chunk(@Nullable String formatted, String plain) {
  public static Chunk ofPlain(String plain) {
    return new Chunk(null, plain);
  }
}
