package dev.laneway.store;

import java.lang.Character.UnicodeScript;
import java.text.Normalizer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.SequencedSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Converts text to index terms, identically for every database and locale. A term contains no ASCII
 * character other than letters and digits, so it needs no escaping in a full-text query. Stored
 * indexes depend on this conversion: changing it requires a migration.
 */
final class SearchTerms {
  /** Text beyond this many characters is not indexed. PostgreSQL limits a tsvector to 1 MB. */
  static final int MAX_TEXT_LENGTH = 100_000;

  private static final int MAX_WORD_CODE_POINTS = 64;
  private static final Pattern ACCENTS = Pattern.compile("[\\u0300-\\u036f\\ufe00-\\ufe0f]");

  /** The scripts whose words are not delimited by spaces, or include their particles. */
  private static final Set<UnicodeScript> UNSPACED_SCRIPTS =
      Set.of(
          UnicodeScript.HAN,
          UnicodeScript.HIRAGANA,
          UnicodeScript.KATAKANA,
          UnicodeScript.HANGUL,
          UnicodeScript.THAI,
          UnicodeScript.LAO,
          UnicodeScript.KHMER,
          UnicodeScript.MYANMAR);

  /** The Japanese long vowel mark, which Unicode assigns to no script. */
  private static final int PROLONGED_SOUND_MARK = 0x30FC;

  private enum CharacterClass {
    SEPARATOR,
    SPACED,
    UNSPACED,
    SYMBOL
  }

  private SearchTerms() {}

  /** Removes differences of case, accents and compatibility forms such as full-width letters. */
  static String normalize(String text) {
    String prefix = truncate(text);
    if (prefix.chars().allMatch(c -> c < 0x80)) {
      return prefix.toLowerCase(Locale.ROOT);
    }
    // Upper-casing expands ß. Lower-casing makes sigma depend on its position in the word.
    String folded =
        Normalizer.normalize(prefix, Normalizer.Form.NFKD)
            .toLowerCase(Locale.ROOT)
            .toUpperCase(Locale.ROOT)
            .toLowerCase(Locale.ROOT)
            .replace('ς', 'σ');
    return truncate(
        Normalizer.normalize(ACCENTS.matcher(folded).replaceAll(""), Normalizer.Form.NFC));
  }

  private static String truncate(String text) {
    return text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH));
  }

  /**
   * Returns the distinct words of {@code text}. An emoji is a word, and so is a run of unspaced
   * script.
   */
  static SequencedSet<String> splitWords(String text) {
    String normalized = normalize(text);
    SequencedSet<String> words = new LinkedHashSet<>();
    int start = 0;
    while (start < normalized.length()) {
      CharacterClass wordClass = classify(normalized.codePointAt(start));
      int end = normalized.offsetByCodePoints(start, 1);
      while (wordClass != CharacterClass.SYMBOL
          && end < normalized.length()
          && classify(normalized.codePointAt(end)) == wordClass) {
        end += Character.charCount(normalized.codePointAt(end));
      }
      if (wordClass != CharacterClass.SEPARATOR) {
        boolean isTooLong =
            wordClass == CharacterClass.SPACED
                && normalized.codePointCount(start, end) > MAX_WORD_CODE_POINTS;
        words.add(
            normalized.substring(
                start,
                isTooLong ? normalized.offsetByCodePoints(start, MAX_WORD_CODE_POINTS) : end));
      }
      start = end;
    }
    return words;
  }

  /** Returns the terms to index. Unspaced script is indexed as characters and bigrams. */
  static Set<String> extractTerms(String text) {
    Set<String> terms = new LinkedHashSet<>();
    for (String word : splitWords(text)) {
      if (isUnspaced(word)) {
        word.codePoints().mapToObj(Character::toString).forEach(terms::add);
      }
      terms.addAll(toQueryTerms(word));
    }
    return terms;
  }

  /** Returns the terms that a text has if it contains {@code word}. */
  static List<String> toQueryTerms(String word) {
    if (!isUnspaced(word) || word.codePointCount(0, word.length()) == 1) {
      return List.of(word);
    }
    int[] codePoints = word.codePoints().toArray();
    return IntStream.range(0, codePoints.length - 1)
        .mapToObj(i -> new String(codePoints, i, 2))
        .toList();
  }

  static boolean isUnspaced(String word) {
    return classify(word.codePointAt(0)) == CharacterClass.UNSPACED;
  }

  /** Returns the term for a word of a sender's name. Its prefix occurs in no word. */
  static String toNameTerm(String term) {
    return "§" + term;
  }

  /** Returns the term for an id. Ids can share a term, so the caller compares the id too. */
  static String toIdTerm(String id) {
    return "¶" + Integer.toUnsignedString(id.hashCode(), Character.MAX_RADIX);
  }

  private static CharacterClass classify(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.OTHER_SYMBOL -> CharacterClass.SYMBOL;
      case Character.UPPERCASE_LETTER,
          Character.LOWERCASE_LETTER,
          Character.TITLECASE_LETTER,
          Character.DECIMAL_DIGIT_NUMBER ->
          CharacterClass.SPACED;
      case Character.OTHER_LETTER,
          Character.MODIFIER_LETTER,
          Character.LETTER_NUMBER,
          Character.NON_SPACING_MARK,
          Character.COMBINING_SPACING_MARK ->
          codePoint == PROLONGED_SOUND_MARK
                  || UNSPACED_SCRIPTS.contains(UnicodeScript.of(codePoint))
              ? CharacterClass.UNSPACED
              : CharacterClass.SPACED;
      default -> CharacterClass.SEPARATOR;
    };
  }
}
