package dev.laneway.plugin.text;

import static java.util.stream.Collectors.joining;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Matches names against patterns in which {@code *} matches any text. */
public final class Globs {
  private Globs() {}

  public static boolean matchesGlob(String glob, String name) {
    return name.matches(
        Stream.of(glob.strip().split("\\*", -1)).map(Pattern::quote).collect(joining(".*")));
  }
}
