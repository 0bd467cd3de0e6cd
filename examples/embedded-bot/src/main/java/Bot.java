import dev.laneway.bot.Laneway;

void main() throws InterruptedException {
  try (var laneway =
      Laneway.builder()
          .stateDirectory(Path.of("state"))
          .channel("telegram", Map.of("botToken", "${TELEGRAM_BOT_TOKEN}"))
          .agent(run -> run.reply("You said: " + run.text()))
          .start()) {
    laneway.awaitTermination();
  }
}
