package dev.laneway.pipeline.command;

import dev.laneway.store.model.QueueOverride;

/** The parsed arguments of {@code /queue}. */
public sealed interface QueueDirective {
  /** No arguments: show the current settings. */
  record Show() implements QueueDirective {}

  /**
   * Settings that are stored for the session or, if {@code text} is not empty, apply to that text
   * only.
   *
   * @param reset true if the arguments start with {@code default} or {@code reset}
   * @param notice a notice about an ignored value; empty if there is none
   */
  record Settings(QueueOverride override, boolean reset, String text, String notice)
      implements QueueDirective {}

  /** Invalid arguments, with the message for the sender. */
  record ParseError(String message) implements QueueDirective {}

  static QueueDirective parse(String arguments) {
    return new QueueDirectiveParser(arguments).parse();
  }
}
