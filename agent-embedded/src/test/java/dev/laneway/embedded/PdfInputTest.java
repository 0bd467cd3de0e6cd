package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ModelConfig.Input;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.FileData;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class PdfInputTest extends EmbeddedAgentFixture {
  private void runWithPdf(Api api, Input... input) throws Exception {
    session.submitPrompt(
        "fee?", new FileData("lease.pdf", "application/pdf", new byte[] {1, 2, 3}));
    session.files.put(
        "lease.pdf.txt",
        new FileData("lease.pdf", "text/plain", "47 crowns".getBytes(StandardCharsets.UTF_8)));
    createAgent(api, new ModelConfig("fake", null, List.of(input), null, null)).run(session);
  }

  @ParameterizedTest
  @CsvSource({
    "OPENAI_COMPLETIONS, file",
    "OPENAI_RESPONSES, input_file",
    "ANTHROPIC_MESSAGES, document"
  })
  void run_modelWithPdfInput_getsFile(Api api, String partType) throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    runWithPdf(api, Input.TEXT, Input.PDF);
    assertThat(calls.getLast().getBody().toString())
        .contains("\"type\":\"" + partType + "\"", "application/pdf", "AQID")
        .doesNotContain("47 crowns");
  }

  @Test
  void run_modelWithoutPdfInput_getsText() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    runWithPdf(Api.OPENAI_COMPLETIONS);
    assertThat(calls.getLast().getBody().toString()).contains("47 crowns").doesNotContain("AQID");
  }

  @Test
  void run_pdfRejected_retriesWithText() throws Exception {
    setHandlers(
        call -> call.sendError(400, "The file is badly formatted"), call -> call.sendAnswer("ok"));
    runWithPdf(Api.OPENAI_COMPLETIONS, Input.TEXT, Input.PDF);
    assertThat(calls.getLast().getLastText()).contains("47 crowns");
  }
}
