package org.example.secrets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.bot.Laneway;
import dev.laneway.bot.TestChannel;
import dev.laneway.bot.TestChat;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gateway finds the plugin on the class path. */
final class SecretFilterTest {
  private final TestChannel channel = new TestChannel();
  private final TestChat chat = channel.getDirectChat("ada");

  @TempDir Path directory;

  @Test
  void message_withKey_isRedactedAndCounted() throws InterruptedException {
    try (var _ = createBuilder().agent(run -> run.reply(run.text())).start()) {
      assertThat(chat.ask("Use sk-0123456789abcdef0123")).isEqualTo("Use [redacted]");
      assertThat(chat.ask("/redactions")).isEqualTo("Redacted texts: 1");
    }
  }

  @Test
  void tool_withReset_returnsAndClearsCount() throws InterruptedException {
    try (var _ =
        createBuilder()
            .config("plugins.entries.secret-filter.config.pattern", "\\d{6}")
            .agent(run -> run.reply(run.callTool("count_redactions", "{\"reset\": true}").text()))
            .start()) {
      assertThat(chat.ask("My code is 123456")).isEqualTo("Redacted texts: 1");
      assertThat(chat.ask("/redactions")).isEqualTo("Redacted texts: 0");
    }
  }

  @Test
  void start_invalidPattern_throwsWithKey() {
    assertThatThrownBy(
            createBuilder().config("plugins.entries.secret-filter.config.pattern", "(")::start)
        .hasMessageContainingAll("plugins.entries.secret-filter", "Unclosed group");
  }

  private Laneway.Builder createBuilder() {
    return Laneway.builder().environment(Map.of()).stateDirectory(directory).channel(channel);
  }
}
