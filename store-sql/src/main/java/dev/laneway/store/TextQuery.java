package dev.laneway.store;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed full-text query, which matches a text that contains all of its words.
 *
 * @param matchesPrefixes whether the last word also matches the longer words that start with it. A
 *     prefix lookup reads all of its matches, so a query has only one
 */
record TextQuery(List<String> words, boolean matchesPrefixes) {
  /**
   * Further terms are checked by {@link #matches} only, which bounds the cost of an index lookup.
   */
  private static final int MAX_TERMS = 32;

  /** A shorter prefix expands to a large part of the vocabulary. */
  private static final int MIN_PREFIX_LENGTH = 3;

  private static final int EXCERPT_LENGTH = 160;
  private static final int EXCERPT_LEAD_LENGTH = 30;

  /**
   * A term to look up in the index.
   *
   * @param isPrefix whether to look up the longer terms that start with it; the term itself has
   *     been tried
   */
  record Term(String text, boolean isPrefix) {}

  static TextQuery parse(String input) {
    return new TextQuery(List.copyOf(SearchTerms.splitWords(input)), false);
  }

  TextQuery withPrefixMatching() {
    return new TextQuery(words, true);
  }

  List<Term> listTerms() {
    return words.stream()
        .flatMap(word ->
            SearchTerms.toQueryTerms(word).stream().map(term -> new Term(term, isPrefix(word))))
        .limit(MAX_TERMS)
        .toList();
  }

  boolean hasPrefix() {
    return isPrefix(words.getLast());
  }

  private boolean isPrefix(String word) {
    return matchesPrefixes
        && word.equals(words.getLast())
        && !SearchTerms.isUnspaced(word)
        && word.length() >= MIN_PREFIX_LENGTH;
  }

  /**
   * Tests {@code text} itself, which the index can lag behind. It also checks that bigrams are
   * adjacent.
   */
  boolean matches(String text) {
    String normalized = SearchTerms.normalize(text);
    if (words.isEmpty() || !words.stream().allMatch(normalized::contains)) {
      return false;
    }
    Set<String> textWords = SearchTerms.splitWords(text);
    return words.stream()
        .allMatch(word ->
            textWords.contains(word)
                || (SearchTerms.isUnspaced(word)
                    && textWords.stream().anyMatch(other -> other.contains(word)))
                || (isPrefix(word)
                    && textWords.stream().anyMatch(other -> other.startsWith(word))));
  }

  /** Returns one line of {@code text} that starts shortly before the first match. */
  String createExcerpt(String text) {
    String line = text.replaceAll("\\s+", " ").strip();
    String normalized = SearchTerms.normalize(line);
    int normalizedIndex =
        words.stream()
            .mapToInt(word -> findWord(normalized, word))
            .filter(index -> index >= 0)
            .min()
            .orElse(0);
    int matchIndex = toSourceIndex(line, normalizedIndex);
    int start = Math.max(0, matchIndex - EXCERPT_LEAD_LENGTH);
    if (start > 0) {
      start = Math.max(start, line.indexOf(' ', start, matchIndex) + 1);
    }
    int end = Math.min(line.length(), start + EXCERPT_LENGTH);
    return (start > 0 ? "…" : "")
        + line.substring(alignToCodePoint(line, start), alignToCodePoint(line, end))
        + (end < line.length() ? "…" : "");
  }

  private static int findWord(String normalized, String word) {
    Matcher matcher =
        Pattern.compile(
                (SearchTerms.isUnspaced(word) ? "" : "(?<![\\p{LC}\\p{Nd}])") + Pattern.quote(word))
            .matcher(normalized);
    return matcher.find() ? matcher.start() : -1;
  }

  /**
   * Finds the prefix of {@code source} that has {@code normalizedLength} when normalized, by binary
   * search.
   */
  private static int toSourceIndex(String source, int normalizedLength) {
    int low = 0;
    int high = source.length();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (SearchTerms.normalize(source.substring(0, middle)).length() < normalizedLength) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static int alignToCodePoint(String text, int index) {
    return index > 0 && index < text.length() && Character.isLowSurrogate(text.charAt(index))
        ? index - 1
        : index;
  }
}
