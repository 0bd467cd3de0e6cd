package dev.laneway.app.inference;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

final class LlamaServerTest extends InferenceServerContract {
  @Override
  String startServer(Path modelFile, int contextWindow, int port) throws IOException {
    String options =
        "--host 127.0.0.1 --port %d --ctx-size %d --model %s --alias tiny --offline --jinja --chat-template chatml --threads 1 --parallel 1 --no-warmup"
            .formatted(port, contextWindow, modelFile.getFileName());
    startProgram(Map.of(), "llama-server", options.split(" "));
    awaitReady(port, "/health");
    return "llamacpp";
  }
}
