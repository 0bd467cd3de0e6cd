package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.process.E2eTools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real Codex in a gateway process, with a fake model and a fake Telegram. */
@Tag("e2e")
@Timeout(180)
final class CodexApprovalTest {

  private static final long OWNER = 1;
  private static final long MEMBER = 2;

  @Test
  void approval_requiresOwnerAndThreadSurvivesKill(@TempDir Path home) throws Exception {
    Path workspace = Files.createDirectory(home.resolve("work"));
    try (var fixture = new GatewayFixture(home, (_, _) -> {})) {
      startGateway(fixture, workspace);

      for (String decision : List.of("approve", "deny")) {
        fixture.sendTelegramMessage(OWNER, "make a file");
        requestTouch(fixture, decision);
        String code =
            fixture
                .awaitSentText(OWNER, "touch " + decision)
                .replaceAll("(?s).*/approve (\\d+).*", "$1");

        int initialMessageCount = fixture.listSentTexts(MEMBER).size();
        fixture.sendTelegramMessage(MEMBER, "/approve " + code);
        waitUntil(() ->
            assertThat(fixture.listSentTexts(MEMBER))
                .hasSize(initialMessageCount + 1)
                .last()
                .asString()
                .contains("owner"));
        assertThat(workspace.resolve(decision)).doesNotExist();

        fixture.sendTelegramMessage(OWNER, "/" + decision + " " + code);
        fixture.model.awaitNextCall().sendAnswer("after " + decision);
        fixture.awaitSentText(OWNER, "after " + decision);
      }
      assertThat(workspace.resolve("approve")).exists();
      assertThat(workspace.resolve("deny")).doesNotExist();

      waitUntil(() -> assertThat(fixture.database.countUnfinished()).isZero());
      List<ProcessHandle> childProcesses = fixture.gateway.getProcess().descendants().toList();
      fixture.gateway.kill();
      waitUntil(() ->
          assertThat(childProcesses)
              .isNotEmpty()
              .allMatch(child -> child.info().command().isEmpty()));
      fixture.gateway.start();
      fixture.sendTelegramMessage(OWNER, "and now?");
      assertThat(fixture.model.awaitNextCall().getBody().toString())
          .contains("after deny", "and now?");
    }
  }

  @Test
  void approval_gatewayKilledWhileWaiting_runsCommandWithoutSecondRequest(@TempDir Path home)
      throws Exception {
    Path workspace = Files.createDirectory(home.resolve("work"));
    try (var fixture = new GatewayFixture(home, (_, _) -> {})) {
      startGateway(fixture, workspace);
      fixture.sendTelegramMessage(OWNER, "make a file");
      requestTouch(fixture, "file");
      fixture.awaitSentText(OWNER, "/approve 1");
      fixture.gateway.kill();
      fixture.gateway.start();

      fixture.sendTelegramMessage(OWNER, "/approve 1");
      fixture.awaitSentText(OWNER, "Approved.");
      assertThat(workspace.resolve("file")).doesNotExist();
      assertThat(requestTouch(fixture, "file").getLastText())
          .contains("Request exactly the same action again");
      fixture.model.awaitNextCall().sendAnswer("created");
      fixture.awaitSentText(OWNER, "created");

      assertThat(workspace.resolve("file")).exists();
      assertThat(fixture.listSentTexts(OWNER))
          .noneMatch(text -> text.contains("/approve 2") || text.contains("unknown"));
    }
  }

  private static void startGateway(GatewayFixture fixture, Path workspace) {
    fixture.model.allowRepeatedRoles();
    fixture.model.holdCalls();
    fixture
        .gateway
        .configure(
            """
            {commands: {ownerAllowFrom: ['telegram:%d']},
             agents: {defaults: {runtime: {type: 'codex', command: ['%s'], model: 'fake', baseUrl: '%s', apiKey: 'none',
               tools: 'read', workspace: '%s', env: {PATH: '%s'}}}}}
            """
                .formatted(
                    OWNER,
                    E2eTools.resolveNpmExecutable("codex"),
                    fixture.model.getBaseUrl(),
                    workspace,
                    E2eTools.SEARCH_PATH))
        .start();
  }

  /** Answers the next model call with a command that needs an approval, and returns that call. */
  private static ModelCall requestTouch(GatewayFixture fixture, String fileName)
      throws InterruptedException {
    ModelCall call = fixture.model.awaitNextCall();
    call.callTool(
        "exec_command",
        "{\"cmd\":\"touch %s\",\"sandbox_permissions\":\"require_escalated\",\"justification\":\"test\"}"
            .formatted(fileName));
    return call;
  }
}
