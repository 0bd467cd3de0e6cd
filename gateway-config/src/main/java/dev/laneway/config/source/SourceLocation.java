package dev.laneway.config.source;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * The source of a value. The components are JSON fields of the {@code config} command.
 *
 * @param source a file path, a command-line option, an environment variable or "default"
 * @param line the 1-based line number, or 0 if the source is not a file
 */
public record SourceLocation(@JsonProperty("place") String source, int line) {
  public static final SourceLocation DEFAULT = of("default");

  public static SourceLocation of(String source) {
    return new SourceLocation(source, 0);
  }

  @Override
  public String toString() {
    return line == 0 ? source : source + ":" + line;
  }
}
