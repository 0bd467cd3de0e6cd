package dev.laneway.bot;

import java.nio.file.Path;
import java.util.Map;

/** Creates builders that ignore the process's environment. */
final class BotFixture {
  static final Agent ECHO_AGENT = run -> run.reply("You said: " + run.text());

  private BotFixture() {}

  static Laneway.Builder createBuilder(Path directory, TestChannel channel) {
    return Laneway.builder().environment(Map.of()).stateDirectory(directory).channel(channel);
  }
}
