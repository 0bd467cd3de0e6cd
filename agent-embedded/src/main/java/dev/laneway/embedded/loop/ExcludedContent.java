package dev.laneway.embedded.loop;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Content that a provider rejected in a session, and that later requests exclude. It is stored as
 * the session's runtime state, in the format {@code omit <lastImageIndex> <entryIndex>...}.
 *
 * @param lastImageIndex images are excluded from entries up to and including this history index
 * @param entryIndexes the history indexes of entries whose content is replaced by a placeholder
 */
record ExcludedContent(long lastImageIndex, Set<Long> entryIndexes) {
  static final ExcludedContent NONE = new ExcludedContent(0, Set.of());

  private static final String STATE_PREFIX = "omit ";

  /** Parses a stored runtime state. Returns {@link #NONE} for the state of another runtime. */
  static ExcludedContent parseState(String state) {
    if (!state.startsWith(STATE_PREFIX)) {
      return NONE;
    }
    List<Long> numbers =
        Stream.of(state.substring(STATE_PREFIX.length()).split(" ", -1))
            .map(Long::valueOf)
            .toList();
    return new ExcludedContent(numbers.getFirst(), Set.copyOf(numbers.subList(1, numbers.size())));
  }

  String formatState() {
    return STATE_PREFIX
        + lastImageIndex
        + entryIndexes.stream().sorted().map(index -> " " + index).collect(joining());
  }
}
