package dev.laneway.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.model.ModelCall;
import org.junit.jupiter.api.Test;

final class RealAcpTest extends ExternalAgentContract {
  RealAcpTest() {
    super(ExternalAgentConfig.Type.ACP, "codex-acp");
  }

  @Override
  void callShell(ModelCall call, String command) {
    call.callTool("exec_command", "{\"cmd\":\"" + command + "\"}");
  }

  @Test
  void run_commandOutsideSandbox_requiresApproval() throws Exception {
    verifyApprovalFlow();
  }

  /** This agent ends its turn when a request is denied. */
  @Override
  void verifyRunAfterDecision(FakeExternalSession.Run run, boolean approved) throws Exception {
    if (approved) {
      super.verifyRunAfterDecision(run, true);
    } else {
      assertThat(run.awaitFailure().getDetail()).contains("cancelled");
    }
  }
}
