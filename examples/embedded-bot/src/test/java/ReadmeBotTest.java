import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.telegram.FakeTelegram;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the README's Java block as a source file, against a fake Bot API on loopback. */
final class ReadmeBotTest {
  private static final long USER_ID = 42;

  @Test
  void readmeBot_telegramMessage_isAnswered(@TempDir Path directory) throws Exception {
    Matcher block =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(Path.of("../../README.md")));
    assertThat(block.find()).isTrue();
    String source = block.group(1);
    assertThat(source.lines()).hasSizeLessThanOrEqualTo(15);
    assertThat(Path.of("src/main/java/Bot.java")).hasContent(source);
    Files.writeString(directory.resolve("Bot.java"), source);

    try (var telegram = new FakeTelegram()) {
      var replies = new LinkedBlockingQueue<String>();
      telegram.onSend(message -> replies.add(message.text()));
      Files.writeString(
          Files.createDirectory(directory.resolve("state")).resolve("config.json5"),
          "{channels: {telegram: {apiRoot: '%s', allowFrom: [%d]}}}"
              .formatted(telegram.url(), USER_ID));
      Process bot = startBot(directory);
      try {
        telegram.deliverMessage(telegram.createMessage(USER_ID, USER_ID, "hello"));

        assertThat(replies.poll(60, TimeUnit.SECONDS))
            .as(Files.readString(directory.resolve("bot.log")))
            .isEqualTo("You said: hello");
      } finally {
        bot.destroy();
        bot.waitFor();
      }
    }
    assertThat(directory.resolve("bot.log")).content().contains("Stopped");
  }

  private static Process startBot(Path directory) throws Exception {
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                Path.of("target/lib").toAbsolutePath() + "/*",
                "Bot.java")
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("bot.log").toFile());
    builder.environment().clear();
    builder.environment().put("TELEGRAM_BOT_TOKEN", FakeTelegram.TOKEN);
    return builder.start();
  }
}
