package dev.laneway.config.source;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The process environment, with fallbacks from {@code .env} files. A blank value counts as unset.
 */
public record Environment(Map<String, String> variables) {
  private static final Pattern REFERENCE = Pattern.compile("\\$(\\$)?\\{([A-Z_][A-Z0-9_]*)}");
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?:export\\s+)?([\\w.-]+)\\s*=(?:\\s*\"([^\"]*)\"|\\s*'([^']*)'|(.*?))(?:\\s+#.*)?");

  public Optional<String> get(String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isBlank());
  }

  /** Returns a copy in which {@code fallback} supplies the variables that are unset here. */
  public Environment withFallback(Map<String, String> fallback) {
    var merged = new HashMap<>(variables);
    fallback.forEach((name, value) -> merged.put(name, get(name).orElse(value)));
    return new Environment(merged);
  }

  /** Returns a copy with the {@code .env} file {@code file} as fallback, if that file exists. */
  public Environment withFallback(Path file) {
    if (!Files.isRegularFile(file)) {
      return this;
    }
    var fileVariables = new HashMap<String, String>();
    List<String> lines = ConfigFileReader.readText(file).lines().map(String::strip).toList();
    for (int i = 0; i < lines.size(); i++) {
      String text = lines.get(i);
      Matcher assignment = ASSIGNMENT.matcher(text);
      if (assignment.matches()) {
        String quoted = assignment.group(2) != null ? assignment.group(2) : assignment.group(3);
        fileVariables.put(
            assignment.group(1), quoted != null ? quoted : assignment.group(4).strip());
      } else if (!text.isEmpty() && !text.startsWith("#")) {
        throw new ConfigException(
            new SourceLocation(file.toString(), i + 1),
            "",
            "expected NAME=value on one line, in UTF-8");
      }
    }
    return withFallback(fileVariables);
  }

  /**
   * Replaces each <code>${NAME}</code> with its value; <code>$${NAME}</code> escapes a reference.
   *
   * @throws IllegalArgumentException if a referenced variable is unset
   */
  public String expand(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(match ->
            Matcher.quoteReplacement(
                match.group(1) == null ? require(match.group(2)) : match.group().substring(1)));
  }

  /**
   * Returns the value of the variable {@code name}.
   *
   * @throws IllegalArgumentException if it is unset
   */
  public String require(String name) {
    return get(name)
        .orElseThrow(() ->
            new IllegalArgumentException(
                "the variable " + name + " is not set; export it or put it in .env"));
  }

  @Override
  public String toString() {
    return variables.keySet().toString();
  }
}
