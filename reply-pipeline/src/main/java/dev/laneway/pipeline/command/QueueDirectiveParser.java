package dev.laneway.pipeline.command;

import dev.laneway.pipeline.api.settings.QueueAliases;
import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.config.EditDistance;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.store.model.QueueOverride;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses settings from the start of the arguments up to the first word that is not a setting. A
 * probable misspelling of a setting is a parse error, so that it is not sent to the model.
 */
final class QueueDirectiveParser {
  static final Duration MAX_DEBOUNCE = Duration.ofDays(7);
  static final int MAX_CAP = 1000;

  private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS;
  private static final List<String> OPTIONS = List.of("debounce", "cap", "drop", "mode");
  private static final String END = "[,;.]?(?:\\s++|\\z)";
  private static final String VALUE = "([\\d.]++\\h(?:ms|s|m|h|d)|\\S*?)" + END;
  private static final Pattern WORD = Pattern.compile("(\\S+?)[,;.:]?(?:\\s++|\\z)", FLAGS);
  private static final Pattern OPTION =
      Pattern.compile("([a-z]{1,16}+)\\h*+[:=]\\h*+" + VALUE, FLAGS);

  /**
   * Matches {@code cap 25}. It applies only if all arguments are settings, so "drop old tables"
   * remains text.
   */
  private static final Pattern SPACE_SEPARATED_OPTION =
      Pattern.compile("(debounce|cap|drop|mode)\\h++" + VALUE, FLAGS);

  private final String arguments;
  private QueueOverride override = QueueOverride.NONE;
  private boolean reset;
  private String notice = "";
  private int position;

  QueueDirectiveParser(String arguments) {
    this.arguments = arguments.strip();
  }

  QueueDirective parse() {
    if (arguments.isEmpty()) {
      return new QueueDirective.Show();
    }
    QueueDirective lenientResult = new QueueDirectiveParser(arguments).parseSettings(true);
    return lenientResult instanceof QueueDirective.Settings settings && settings.text().isEmpty()
        ? lenientResult
        : parseSettings(false);
  }

  private QueueDirective parseSettings(boolean lenient) {
    while (position < arguments.length()) {
      Matcher option = matchAtPosition(OPTION);
      if (option == null && lenient) {
        option = matchAtPosition(SPACE_SEPARATED_OPTION);
      }
      Optional<String> name = option == null ? Optional.empty() : findOptionName(option.group(1));
      if (option != null && name.isPresent()) {
        Optional<String> error =
            name.get().equalsIgnoreCase(option.group(1))
                    || option.group(1).equalsIgnoreCase("debounceMs")
                ? setOption(name.get(), option.group(2))
                : Optional.of(
                    "There is no option %s. Did you mean `%s`?"
                        .formatted(quoteInput(option.group(1)), name.get()));
        if (error.isPresent()) {
          return new QueueDirective.ParseError(error.get());
        }
        position = option.end();
        continue;
      }
      Matcher word = matchAtPosition(WORD);
      if (word == null || !consumeKeyword(word.group(1))) {
        return finishParsing(
            word == null ? "" : word.group(1), word == null || word.end() == arguments.length());
      }
      position = word.end();
    }
    return new QueueDirective.Settings(override, reset, "", notice);
  }

  private boolean consumeKeyword(String word) {
    if (position == 0 && (word.equalsIgnoreCase("default") || word.equalsIgnoreCase("reset"))) {
      reset = true;
      return true;
    }
    return override.mode() == null && setOption("mode", word).isEmpty();
  }

  private QueueDirective finishParsing(String word, boolean isLastWord) {
    String remainder = arguments.substring(position);
    if (position == 0) {
      return new QueueDirective.ParseError(formatUnknownMode(word));
    }
    if (isLastWord && QueueAliases.parseMode(word).isPresent()) {
      return new QueueDirective.ParseError("That names two modes; choose one.");
    }
    if (isLastWord
        && override.mode() == null
        && EditDistance.findNearest(word, listModeNames(), 1).isPresent()) {
      return new QueueDirective.ParseError(formatUnknownMode(word));
    }
    // A final unknown name:value token is more likely a mistyped setting than a message.
    if (remainder.matches("[a-zA-Z]{1,16}[:=][\\w.]{1,16}")
        || OPTIONS.contains(remainder.toLowerCase(Locale.ROOT))) {
      return new QueueDirective.ParseError(
          quoteInput(remainder)
              + " is not a setting. The options are `debounce:<time>`, `cap:<number>` and"
              + " `drop:<policy>`.");
    }
    return new QueueDirective.Settings(override, reset, remainder, notice);
  }

  private static Optional<String> findOptionName(String input) {
    if (input.equalsIgnoreCase("debounceMs")) {
      return Optional.of("debounce");
    }
    // Only "debounce" is matched fuzzily. The short names are within one edit of words such as
    // "code:" and "car:".
    return EditDistance.findNearest(input, OPTIONS, 0)
        .or(() -> EditDistance.findNearest(input, List.of("debounce"), 2));
  }

  /** Sets option {@code name}, or returns an error message if {@code value} is invalid. */
  private Optional<String> setOption(String name, String value) {
    QueueOverride change;
    switch (name) {
      case "mode" -> {
        Mode mode = QueueAliases.parseMode(value).orElse(null);
        if (mode == null) {
          return Optional.of(formatUnknownMode(value));
        }
        change = QueueOverride.of(mode);
      }
      case "debounce" -> {
        Duration debounce = Durations.parse(value).orElse(null);
        if (debounce == null || debounce.compareTo(MAX_DEBOUNCE) > 0) {
          return Optional.of(
              "`debounce` takes a time of up to %s, such as `500ms` or `0.5s` (units: ms, s, m, h, d), not %s."
                  .formatted(Durations.format(MAX_DEBOUNCE), quoteInput(value)));
        }
        change = new QueueOverride(null, debounce, null, null);
      }
      case "cap" -> {
        if (!value.matches("-?[0-9]{1,9}") || Integer.parseInt(value) > MAX_CAP) {
          return Optional.of(
              "`cap` takes a whole number of up to %d, not %s."
                  .formatted(MAX_CAP, quoteInput(value)));
        }
        int cap = Integer.parseInt(value);
        notice = cap < 1 ? "A `cap` below 1 is ignored." : "";
        change = new QueueOverride(null, null, cap < 1 ? null : cap, null);
      }
      default -> {
        DropPolicy drop = QueueAliases.parseDropPolicy(value).orElse(null);
        if (drop == null) {
          return Optional.of(
              "`drop` takes `summarize`, `old` or `new`, not %s.".formatted(quoteInput(value)));
        }
        change = new QueueOverride(null, null, null, drop);
      }
    }
    override = override.mergeWith(change);
    return Optional.empty();
  }

  private static String formatUnknownMode(String word) {
    return quoteInput(word)
        + " is not a queue mode."
        + EditDistance.findNearest(word, listModeNames(), 2)
            .map(" Did you mean `%s`?"::formatted)
            .orElse("")
        + " The modes are `steer`, `followup`, `collect` and `interrupt`.";
  }

  private static List<String> listModeNames() {
    return Stream.of(Mode.values()).map(EnumNames::format).toList();
  }

  private static String quoteInput(String input) {
    return input.isBlank() ? "nothing" : Excerpts.toCodeSpan(input);
  }

  private @Nullable Matcher matchAtPosition(Pattern pattern) {
    Matcher matcher = pattern.matcher(arguments).region(position, arguments.length());
    return matcher.lookingAt() ? matcher : null;
  }
}
