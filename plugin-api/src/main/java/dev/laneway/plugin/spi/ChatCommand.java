package dev.laneway.plugin.spi;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.session.Requester;

/**
 * A chat command, such as {@code /weather Rome}. It is stored before it executes, does not wait for
 * an active run, and executes at most once.
 *
 * @param info the name must be 1 to 32 lower-case letters
 * @param ownersOnly true if only owners may use it
 */
public record ChatCommand(CommandInfo info, boolean ownersOnly, Handler handler) {
  public ChatCommand {
    requireNonNull(info, "info must not be null");
    if (info.name() == null || !info.name().matches("[a-z]{1,32}")) {
      throw new IllegalArgumentException(
          "a command name must be 1 to 32 lower-case letters, without the slash, not \""
              + info.name()
              + "\"");
    }
    requireNonNull(info.arguments(), "info.arguments must not be null");
    // Discord's limit for its command menu is the lowest.
    if (info.description() == null
        || info.description().isBlank()
        || info.description().length() > 100) {
      throw new IllegalArgumentException(
          "the description of /" + info.name() + " must have 1 to 100 characters");
    }
    requireNonNull(handler, "handler must not be null");
  }

  /**
   * Creates a command that every admitted sender may use.
   *
   * @param arguments a usage hint such as {@code <city>}; empty if it has no arguments
   */
  public static ChatCommand of(String name, String arguments, String description, Handler handler) {
    return new ChatCommand(new CommandInfo(name, arguments, description), false, handler);
  }

  public ChatCommand withOwnersOnly() {
    return new ChatCommand(info, true, handler);
  }

  /** Executes a command. It may block until the plugin's timeout, and is called concurrently. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Returns the reply in Markdown, or an empty string for none. An exception fails the command's
     * message.
     */
    String executeCommand(Invocation invocation) throws Exception;
  }

  /**
   * One use of a command.
   *
   * @param arguments the text after the name, without surrounding whitespace
   */
  public record Invocation(
      String arguments, String sessionKey, Requester sender, MessageOrigin origin) {
    public Invocation {
      requireNonNull(arguments, "arguments must not be null");
      requireNonNull(sessionKey, "sessionKey must not be null");
      requireNonNull(sender, "sender must not be null");
      requireNonNull(origin, "origin must not be null");
    }
  }
}
