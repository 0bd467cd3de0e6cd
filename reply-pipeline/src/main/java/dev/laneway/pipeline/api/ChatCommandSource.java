package dev.laneway.pipeline.api;

import java.util.List;

/** Contributes chat commands. Implementations are multibound, and are asked once. */
@FunctionalInterface
public interface ChatCommandSource {
  List<ChatCommand> getCommands();
}
