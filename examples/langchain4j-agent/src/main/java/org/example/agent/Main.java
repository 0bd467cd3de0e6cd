package org.example.agent;

import dev.laneway.bot.Laneway;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import java.nio.file.Path;
import java.util.Map;

/**
 * Puts a LangChain4j model on Telegram. The arguments are the model server's base URL and the
 * model's name.
 */
public final class Main {
  private Main() {}

  static void main(String[] arguments) throws InterruptedException {
    if (arguments.length != 2) {
      throw new IllegalArgumentException("expected two arguments: BASE_URL MODEL_NAME");
    }
    var model =
        OpenAiStreamingChatModel.builder()
            .baseUrl(arguments[0])
            .modelName(arguments[1])
            .apiKey(System.getenv("OPENAI_API_KEY"))
            .build();
    try (var laneway =
        Laneway.builder()
            .stateDirectory(Path.of("state"))
            .channel("telegram", Map.of("botToken", "${TELEGRAM_BOT_TOKEN}"))
            .agent(new LangChainAgent(model))
            .start()) {
      laneway.awaitTermination();
    }
  }
}
