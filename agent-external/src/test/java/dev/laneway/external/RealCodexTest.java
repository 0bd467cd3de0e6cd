package dev.laneway.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.model.ModelCall;
import org.junit.jupiter.api.Test;

final class RealCodexTest extends ExternalAgentContract {
  RealCodexTest() {
    super(ExternalAgentConfig.Type.CODEX, "codex");
  }

  @Override
  void callShell(ModelCall call, String command) {
    call.callTool("exec_command", "{\"cmd\":\"" + command + "\"}");
  }

  @Test
  void run_commandOutsideSandbox_requiresApproval() throws Exception {
    verifyApprovalFlow();
  }

  @Test
  void run_instructions_areInSystemPrompt() throws Exception {
    instructions = "Speak like a sailor.";
    assertThat(completeTurn(createSession(), "A").getSystemPrompt()).contains(instructions);
  }
}
