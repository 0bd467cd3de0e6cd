package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Approvals of MCP tool calls in gateway processes that have one permit each. */
@Tag("e2e")
@Timeout(240)
final class ToolApprovalTest {
  private static final long OWNER = 1;
  private static final long MEMBER = 2;
  private static final String ARGUMENTS = "{\"path\":\"report.txt\"}";
  private static final List<String> EXPECTED_CALLS = List.of("delete " + ARGUMENTS, "list {}");

  @TempDir Path home;
  private final FakeFileServer files = new FakeFileServer();
  private GatewayFixture fixture;

  @BeforeEach
  void createFixture() {
    fixture = new GatewayFixture(home);
    fixture.model.holdCalls();
    configureTools(fixture.gateway);
  }

  @AfterEach
  void closeFixture() {
    fixture.close();
    files.close();
  }

  @Test
  void approval_gatewayKilledWhileWaiting_runsToolOnce() throws Exception {
    fixture.gateway.start();
    SentTelegramMessage request = startWaitingRun();
    String approveId = findApproveId(request);

    // The only permit is free, and an owner's own request in private needs no approval.
    fixture.sendTelegramMessage(OWNER, "remove the log");
    fixture.model.awaitNextCall().callTool("files__delete", "{}");
    fixture.model.awaitNextCall().sendAnswer("log removed");
    fixture.awaitSentText(OWNER, "log removed");
    assertThat(files.listCalls()).containsExactly("delete {}");
    assertThat(explainRequest(fixture.gateway)).contains("its run waits for an owner's approval");

    fixture.gateway.kill();
    fixture.telegram.pressButton(request, OWNER, approveId);
    fixture.gateway.start();
    finishRun();

    assertThat(files.listCalls().stream().skip(1)).isEqualTo(EXPECTED_CALLS);
    assertThat(fixture.model.getCallCount()).isEqualTo(4);
    assertThat(fixture.listSentTexts(OWNER))
        .filteredOn(text -> text.contains(ARGUMENTS))
        .hasSize(1);
    waitUntil(() -> assertThat(fixture.telegram.getChats().listButtons(request.id())).isEmpty());
    assertThat(explainRequest(fixture.gateway))
        .containsSubsequence(
            "files__delete", "approved by telegram:1; succeeded", "files__list {}; succeeded");
  }

  @Test
  void approval_nodeKilledWhileWaiting_runsToolOnceOnOtherNode() throws Exception {
    try (var database = PostgresServer.launch();
        var second = createSecondNode()) {
      String storage = "{storage: {url: '%s', schema: 'approvals', node: '%s'}}";
      fixture.gateway.configure(storage.formatted(database.getUrl(), "one")).start();
      SentTelegramMessage request = startWaitingRun();
      String approveId = findApproveId(request);
      second.configure(storage.formatted(database.getUrl(), "two")).start();

      fixture.gateway.kill();
      waitUntil(() ->
          assertThat(explainRequest(second))
              .contains("on two", "its run waits for an owner's approval"));
      assertThat(files.listCalls()).isEmpty();

      // The decision is stored by a node that does not own the run.
      fixture.gateway.start();
      assertThat(fixture.gateway.getClient().sendAndAwaitReply("main", "/approve 1"))
          .isEqualTo("Approved.");
      waitUntil(() -> assertThat(files.listCalls()).isEqualTo(EXPECTED_CALLS));
      fixture.telegram.pressButton(request, OWNER, approveId);
      fixture.awaitSentText(OWNER, "no longer active");
      finishRun();

      assertThat(files.listCalls()).isEqualTo(EXPECTED_CALLS);
      assertThat(fixture.model.getCallCount()).isEqualTo(2);
      assertThat(database.executeQuery("SELECT state FROM approvals.approvals WHERE consumed = 1"))
          .containsExactly("approved");
      fixture.gateway.kill();
    }
  }

  @Test
  void approvalSetting_alwaysAndNever_overrideAnnotations() throws Exception {
    fixture
        .gateway
        .configure(
            "{mcp: {servers: {files: {approval: 'never'}, strict: {url: '%s', approval: 'always'}}}}"
                .formatted(files.url()))
        .start();
    fixture.sendTelegramMessage(MEMBER, "remove the log");
    fixture.model.awaitNextCall().callTool("files__delete", "{}");
    fixture.model.awaitNextCall().sendAnswer("log removed");

    fixture.sendTelegramMessage(OWNER, "list the files");
    fixture.model.awaitNextCall().callTool("strict__list", "{}");
    fixture.awaitSentText(OWNER, "/deny 1");
    fixture.sendTelegramMessage(OWNER, "/deny 1");

    assertThat(fixture.model.awaitNextCall().getLastText()).contains("The tool did not run");
    assertThat(files.listCalls()).containsExactly("delete {}");
  }

  @Test
  void approval_policyRelaxedWhileWaiting_honorsDenial() throws Exception {
    fixture.gateway.start();
    startWaitingRun();
    fixture.gateway.kill();
    fixture.sendTelegramMessage(OWNER, "/deny 1");
    fixture.gateway.configure("{mcp: {servers: {files: {approval: 'never'}}}}").start();
    finishRun();

    assertThat(files.listCalls()).containsExactly("list {}");
  }

  private GatewayProcess configureTools(GatewayProcess gateway) {
    return gateway.configure(
        """
        {commands: {ownerAllowFrom: ['telegram:%d']}, agents: {defaults: {maxConcurrent: 1}},
         mcp: {servers: {files: {url: '%s', ownersOnly: false}}}}
        """
            .formatted(OWNER, files.url()));
  }

  private GatewayProcess createSecondNode() throws IOException {
    return configureTools(GatewayProcess.fromClasspath(Files.createDirectory(home.resolve("two"))))
        .withModel(fixture.model.getBaseUrl())
        .configure(
            "{channels: {telegram: {botToken: '%s', apiRoot: '%s', dmPolicy: 'open', allowFrom: ['*']}}}"
                .formatted(FakeTelegram.TOKEN, fixture.telegram.url()));
  }

  /** Makes a member's run call both tools, and returns the request that the owner receives. */
  private SentTelegramMessage startWaitingRun() throws InterruptedException {
    fixture.sendTelegramMessage(OWNER, "/whoami");
    fixture.sendTelegramMessage(MEMBER, "tidy up");
    fixture
        .model
        .awaitNextCall()
        .callTools(
            new ModelCall.ToolUse("c1", "files__delete", ARGUMENTS),
            new ModelCall.ToolUse("c2", "files__list", "{}"));
    assertThat(fixture.awaitSentText(OWNER, ARGUMENTS)).contains("telegram:2", "files__delete");
    fixture.awaitSentText(MEMBER, "waiting for an owner");
    assertThat(files.listCalls()).isEmpty();
    return fixture.telegram.getChats().getSentMessages().stream()
        .filter(sent -> sent.text().contains(ARGUMENTS))
        .findFirst()
        .orElseThrow();
  }

  private String findApproveId(SentTelegramMessage request) {
    return fixture
        .telegram
        .getChats()
        .listButtons(request.id())
        .getFirst()
        .path("callback_data")
        .asText();
  }

  private void finishRun() throws InterruptedException {
    fixture.model.awaitNextCall().sendAnswer("tidied");
    fixture.awaitSentText(MEMBER, "tidied");
  }

  private static String explainRequest(GatewayProcess node) {
    GatewayClient client = node.getClient();
    long number =
        client
            .callMethod("messages.search", Map.of("query", "tidy up"))
            .at("/messages/0/number")
            .asLong();
    return client.callMethod("messages.why", Map.of("number", number)).toString();
  }
}
