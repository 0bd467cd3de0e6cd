package dev.laneway.app.setup;

import dev.laneway.runtime.installation.OperatorException;
import java.io.Console;
import java.util.Optional;

/** Supplies the interactive input of {@code init}. */
public interface Prompter {
  /**
   * Returns the stripped input, which can be empty.
   *
   * @param secret true to disable echo
   */
  String prompt(String question, boolean secret);

  /** Returns a prompter for the system console, or empty if there is no terminal. */
  static Optional<Prompter> fromSystemConsole() {
    Console console = System.console();
    return Optional.ofNullable(console).filter(Console::isTerminal).map(Prompter::fromConsole);
  }

  private static Prompter fromConsole(Console console) {
    return (question, secret) -> {
      String answer =
          secret
              ? Optional.ofNullable(console.readPassword("%s (hidden): ", question))
                  .map(String::new)
                  .orElse(null)
              : console.readLine("%s: ", question);
      if (answer == null) {
        throw new OperatorException("\nUnexpected end of input. Nothing was written.");
      }
      return answer.strip();
    };
  }
}
