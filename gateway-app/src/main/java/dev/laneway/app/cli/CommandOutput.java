package dev.laneway.app.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.laneway.app.terminal.TerminalSanitizer;
import dev.laneway.runtime.installation.OperatorException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * A mixin that provides the {@code --json} option and standard output. It removes terminal control
 * sequences from all text.
 */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CommandOutput {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  /** A lazy holder, so that text output does not initialize Jackson. */
  private static final class LazyJsonWriter {
    static final ObjectWriter WRITER = new ObjectMapper().writer();
  }

  /** Returns true if {@code --json} was given to this command or to its parent. */
  boolean isJson() {
    CommandSpec parent = command.parent();
    Model.OptionSpec inherited = parent == null ? null : parent.findOption("--json");
    return json || (inherited != null && Boolean.TRUE.equals(inherited.getValue()));
  }

  void printLine(String text) {
    getWriter().println(TerminalSanitizer.sanitizeText(text));
  }

  /** Prints records, maps and lists as JSON. */
  void printJson(Object value) {
    getWriter().println(toJson(value));
  }

  void printJsonLine(Object value) {
    printJsonLine("", value);
  }

  void printJsonLine(String prefix, Object value) {
    getWriter().println(prefix + serialize(LazyJsonWriter.WRITER, value));
  }

  /** Prints {@code value} if {@code --json} was given, and otherwise {@code text}. */
  void print(Object value, String text) {
    print(value, () -> text);
  }

  void print(Object value, Supplier<String> text) {
    if (isJson()) {
      printJson(value);
    } else {
      printLine(text.get());
    }
  }

  void print(Object value, Consumer<TerminalReport> layout) {
    if (isJson()) {
      printJson(value);
      return;
    }
    var report = new TerminalReport(Help.Ansi.AUTO.enabled());
    layout.accept(report);
    getWriter().println(report.render());
  }

  /** Prints {@code text} to standard error, unless {@code --json} was given. */
  void printHint(String text) {
    if (!isJson()) {
      command.commandLine().getErr().println(TerminalSanitizer.sanitizeLine(text));
    }
  }

  /** Throws {@link OperatorException} if a write to standard output failed, as on a full disk. */
  void checkWriteErrors() {
    if (getWriter().checkError()) {
      throw new OperatorException("Writing to standard output failed; the output is incomplete.");
    }
  }

  /** Returns an exception that prints the command's usage and exits with code 2. */
  ParameterException createUsageError(String message) {
    return new ParameterException(command.commandLine(), message);
  }

  int requireInRange(String option, int count, int max) {
    if (count < 1 || count > max) {
      throw createUsageError(option + " must be from 1 to " + max + ", not " + count);
    }
    return count;
  }

  private PrintWriter getWriter() {
    return command.commandLine().getOut();
  }

  static String toJson(Object value) {
    return serialize(LazyJsonWriter.WRITER.withDefaultPrettyPrinter(), value);
  }

  private static String serialize(ObjectWriter writer, Object value) {
    try {
      return TerminalSanitizer.sanitizeJson(writer.writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
