package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Parses queue modes and drop policies from their names and from OpenClaw's aliases. */
public final class QueueAliases {
  private static final Map<String, Mode> MODE_ALIASES =
      Map.ofEntries(
          Map.entry("queue", Mode.STEER),
          Map.entry("queued", Mode.STEER),
          Map.entry("steering", Mode.STEER),
          Map.entry("steer-backlog", Mode.FOLLOWUP),
          Map.entry("steer+backlog", Mode.FOLLOWUP),
          Map.entry("follow-up", Mode.FOLLOWUP),
          Map.entry("followups", Mode.FOLLOWUP),
          Map.entry("follow-ups", Mode.FOLLOWUP),
          Map.entry("coalesce", Mode.COLLECT),
          Map.entry("interrupts", Mode.INTERRUPT),
          Map.entry("abort", Mode.INTERRUPT));
  private static final Map<String, DropPolicy> DROP_ALIASES =
      Map.of(
          "oldest", DropPolicy.OLD,
          "newest", DropPolicy.NEW,
          "summary", DropPolicy.SUMMARIZE,
          "summarise", DropPolicy.SUMMARIZE);

  private QueueAliases() {}

  /** Parses a mode from its name or an OpenClaw alias. */
  public static Optional<Mode> parseMode(String text) {
    return findConstant(Mode.values(), MODE_ALIASES, text);
  }

  /** Parses a drop policy from its name or an OpenClaw alias. */
  public static Optional<DropPolicy> parseDropPolicy(String text) {
    return findConstant(DropPolicy.values(), DROP_ALIASES, text);
  }

  private static <E extends Enum<E>> Optional<E> findConstant(
      E[] constants, Map<String, E> aliases, String text) {
    String name = EnumNames.normalize(text);
    return Stream.of(constants)
        .filter(constant -> EnumNames.format(constant).equals(name))
        .findFirst()
        .or(() -> Optional.ofNullable(aliases.get(name)));
  }
}
