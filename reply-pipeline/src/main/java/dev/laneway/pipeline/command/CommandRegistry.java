package dev.laneway.pipeline.command;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.config.EditDistance;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The registered chat commands, and the matcher that recognizes them in message text. */
public final class CommandRegistry {
  /**
   * A name ends at whitespace, a colon or final punctuation, so {@code /stop.txt} is not a command.
   */
  private static final Pattern COMMAND_PREFIX =
      Pattern.compile(
          "[\\s\\p{Cf}]*+/\\h*+([a-zA-Z]{1,32}+)(?:\\s*+:|(?=\\s)|[.!?]*+\\z)\\s*+",
          Pattern.UNICODE_CHARACTER_CLASS);

  /** A matched command and the text after its name. */
  public record Match(ChatCommand command, String arguments) {}

  private final Supplier<List<ChatCommand>> commands;

  /**
   * Creates a registry.
   *
   * @param sources resolved on first use, because commands depend on the components that dispatch
   *     them
   */
  public CommandRegistry(Supplier<Set<ChatCommandSource>> sources) {
    this.commands = Suppliers.memoize(() -> collectCommands(sources.get()));
  }

  private static List<ChatCommand> collectCommands(Set<ChatCommandSource> sources) {
    List<ChatCommand> commands =
        sources.stream().flatMap(source -> source.getCommands().stream()).toList();
    Set<String> names = new HashSet<>();
    for (ChatCommand command : commands) {
      for (String name : Iterables.concat(List.of(command.info().name()), command.aliases())) {
        if (!names.add(name)) {
          throw new IllegalStateException("the chat command /" + name + " is defined twice");
        }
      }
    }
    return commands;
  }

  public List<CommandInfo> listCommands() {
    return commands.get().stream().map(ChatCommand::info).toList();
  }

  /**
   * Matches a command at the start of {@code text}. Returns empty for any other text, including
   * file paths.
   */
  public Optional<Match> findMatch(String text) {
    Matcher prefix = COMMAND_PREFIX.matcher(text);
    if (!prefix.lookingAt()) {
      return Optional.empty();
    }
    String name = prefix.group(1).toLowerCase(Locale.ROOT);
    return commands.get().stream()
        .filter(command -> command.info().name().equals(name) || command.aliases().contains(name))
        .findFirst()
        .or(() -> createTypoHint(name))
        .map(command -> new Match(command, text.substring(prefix.end()).strip()));
  }

  /**
   * Detects misspellings of {@code /queue} only. The other names are within one edit of common
   * words.
   */
  private static Optional<ChatCommand> createTypoHint(String name) {
    return EditDistance.findNearest(name, List.of("queue"), 1)
        .filter(_ -> !name.equals("queued") && !name.equals("queues"))
        .map(suggestion ->
            ChatCommand.of(
                name,
                "",
                "",
                _ ->
                    new ChatCommand.Reply(
                        "There is no `/%s`. Did you mean `/%s`? Nothing was changed."
                            .formatted(name, suggestion))));
  }
}
