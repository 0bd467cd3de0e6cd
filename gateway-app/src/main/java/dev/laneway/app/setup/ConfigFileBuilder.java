package dev.laneway.app.setup;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Builds the content of the configuration file and the {@code .env} file that {@code init} writes.
 */
final class ConfigFileBuilder {
  private static final String HEADER =
      """
      // Laneway's configuration (JSON5). A running gateway reloads this file when it changes.
      // Tokens and keys are in .env in the state directory. `laneway config show` lists every value.
      """;

  private static final Map<String, String> COMMENTS =
      Map.of(
          "agents.defaults.model", "As provider/name, or {primary: ..., fallbacks: [...]}.",
          "channels",
              "Unknown senders get a pairing code; approve them with `laneway pairing approve"
                  + " CODE`.",
          "messages.queue.mode",
              "How a message is handled during a run: steer, followup, collect or interrupt.",
          "commands.ownerAllowFrom",
              "The owners, each as /whoami shows them, such as \"telegram:12345\".");

  /** Each value is a nested {@code Map<String, Object>} or JSON text. */
  private final Map<String, Object> settings = new LinkedHashMap<>();

  final Map<String, String> variables = new LinkedHashMap<>();

  void setText(String key, String text) {
    setJson(key, quoteJson(text));
  }

  void setJson(String key, String json) {
    int dotIndex = key.lastIndexOf('.');
    getOrCreateSection(key.substring(0, Math.max(dotIndex, 0)))
        .put(key.substring(dotIndex + 1), json);
  }

  /** Returns the section at the dotted path {@code key}, creating it if it is absent. */
  @SuppressWarnings("unchecked") // Every nested map is a {@code Map<String, Object>}.
  Map<String, Object> getOrCreateSection(String key) {
    Map<String, Object> section = settings;
    for (String name : key.isEmpty() ? new String[0] : key.split("\\.", -1)) {
      section =
          (Map<String, Object>)
              section.compute(
                  name, (_, current) -> current instanceof Map ? current : new LinkedHashMap<>());
    }
    return section;
  }

  String render() {
    return HEADER + render(settings, "", "") + "\n";
  }

  /** Returns the {@code .env} text {@code existing} with {@link #variables} added or replaced. */
  String mergeIntoDotEnv(String existing) {
    Stream<String> retainedLines =
        existing
            .lines()
            .filter(
                line -> !variables.containsKey(line.replaceAll("^\\s*(export\\s+)?|\\s*=.*", "")));
    Stream<String> newLines =
        variables.entrySet().stream().map(entry -> entry.getKey() + "='" + entry.getValue() + "'");
    return Stream.concat(retainedLines, newLines).collect(joining("\n", "", "\n"));
  }

  private static String render(Object value, String path, String indent) {
    if (!(value instanceof Map<?, ?> section) || section.isEmpty()) {
      return value.toString();
    }
    var text = new StringBuilder("{\n");
    String childIndent = indent + "  ";
    section.forEach((key, child) -> {
      String name = key.toString();
      if (COMMENTS.containsKey(path + name)) {
        text.append(childIndent).append("// ").append(COMMENTS.get(path + name)).append('\n');
      }
      text.append(childIndent)
          .append(name.matches("[A-Za-z]\\w*") ? name : quoteJson(name))
          .append(": ");
      text.append(render(child, path + name + ".", childIndent)).append(",\n");
    });
    return text.append(indent).append('}').toString();
  }

  private static String quoteJson(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
