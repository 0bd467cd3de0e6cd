package dev.laneway.plugin.session;

import java.time.Instant;
import java.util.List;

/**
 * Buttons that a client of {@link Conversations} displays.
 *
 * @param messageNumber the number of the message that they belong to; 0 for a request to an owner
 * @param title Markdown that states what the buttons decide
 */
public record ButtonPrompt(
    long messageNumber, String title, List<Choice> buttons, Instant expiresAt) {
  /**
   * One button.
   *
   * @param id the button id that a press submits
   * @param style {@code default}, {@code primary} or {@code danger}
   */
  public record Choice(String id, String label, String style) {}
}
