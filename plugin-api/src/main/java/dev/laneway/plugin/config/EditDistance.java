package dev.laneway.plugin.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Suggests corrections for misspelled names. */
public final class EditDistance {
  private EditDistance() {}

  /**
   * Returns the candidate with the smallest case-insensitive edit distance to {@code word}, if that
   * is at most {@code maxDistance}.
   */
  public static Optional<String> findNearest(
      String word, Collection<String> candidates, int maxDistance) {
    String input = word.toLowerCase(Locale.ROOT);
    ToIntFunction<String> distanceTo =
        candidate -> computeDistance(input, candidate.toLowerCase(Locale.ROOT));
    return candidates.stream()
        .filter(candidate -> Math.abs(candidate.length() - input.length()) <= maxDistance)
        .filter(candidate -> distanceTo.applyAsInt(candidate) <= maxDistance)
        .min(Comparator.comparingInt(distanceTo).thenComparing(Comparator.naturalOrder()));
  }

  /**
   * Returns the optimal string alignment distance: insertions, deletions, substitutions and
   * adjacent transpositions.
   */
  private static int computeDistance(String a, String b) {
    int[][] distances = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          distances[i][j] = i + j;
          continue;
        }
        int substitutionCost =
            distances[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        distances[i][j] =
            Math.min(substitutionCost, Math.min(distances[i - 1][j], distances[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          distances[i][j] = Math.min(distances[i][j], distances[i - 2][j - 2] + 1);
        }
      }
    }
    return distances[a.length()][b.length()];
  }
}
