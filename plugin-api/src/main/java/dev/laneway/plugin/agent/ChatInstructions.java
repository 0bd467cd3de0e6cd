package dev.laneway.plugin.agent;

/**
 * What a run's chat adds to the system prompt. It changes only with the configuration.
 *
 * @param systemPrompt the operator's instructions for this group chat or topic; empty if none
 * @param mayStaySilent true in a group chat that needs no mention
 */
public record ChatInstructions(String systemPrompt, boolean mayStaySilent) {
  public static final ChatInstructions NONE = new ChatInstructions("", false);

  private static final String SILENCE_RULE =
      "You receive every message of this group chat, including those meant for other members. If a"
          + " message needs no reply from you, answer with exactly NO_REPLY, and nothing is sent.";

  /** Returns the instructions as text for the model; empty if there are none. */
  public String formatText() {
    return mayStaySilent ? (systemPrompt + "\n\n" + SILENCE_RULE).strip() : systemPrompt.strip();
  }
}
