package dev.laneway.app.inference;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

final class OllamaTest extends InferenceServerContract {
  @Override
  String startServer(Path modelFile, int contextWindow, int port) throws Exception {
    Map<String, String> variables =
        Map.of(
            "OLLAMA_HOST",
            "127.0.0.1:" + port,
            "OLLAMA_NO_CLOUD",
            "1",
            "OLLAMA_NUM_PARALLEL",
            "1",
            "OLLAMA_CONTEXT_LENGTH",
            Integer.toString(contextWindow));
    startProgram(variables, "ollama", "serve");
    awaitReady(port, "/api/version");
    Files.writeString(
        directory.resolve("Modelfile"),
        """
        FROM %s
        PARAMETER num_thread 1
        TEMPLATE "{{ range .Messages }}<|im_start|>{{ .Role }} {{ .Content }}<|im_end|>{{ end }}<|im_start|>assistant:"
        """
            .formatted(modelFile));
    int exitCode = startProgram(variables, "ollama", "create", "tiny").waitFor();
    assertThat(exitCode).as(Files.readString(directory.resolve("server.log"))).isZero();
    return "ollama";
  }
}
