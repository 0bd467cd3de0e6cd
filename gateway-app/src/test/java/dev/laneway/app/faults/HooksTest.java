package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The hook routes and {@code laneway send --channel}, on one gateway process. */
@Tag("e2e")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init")
final class HooksTest {
  static final String HOOK_TOKEN = "hook-token-0123456789abcdefgh";
  static final String HOOKS_CONFIG = "{hooks: {enabled: true, token: '" + HOOK_TOKEN + "'}}";
  private static final Map<String, String> AUTHORIZATION =
      Map.of("authorization", "Bearer " + HOOK_TOKEN);

  private GatewayFixture fixture;

  @BeforeAll
  void startGateway(@TempDir Path home) throws IOException {
    Path workspace = Files.createDirectory(home.resolve("workspace"));
    Files.writeString(workspace.resolve("report.txt"), "all green");
    fixture = new GatewayFixture(home);
    fixture
        .gateway
        .configure(HOOKS_CONFIG)
        .configure("{commands: {ownerAllowFrom: ['telegram:31', 'telegram:32']}}")
        .configure(
            "{agents: {defaults: {workspace: '%s', sendFiles: 'owners'}, list: [{id: 'main'}, {id: 'ops'}, {id: 'private'}]}, hooks: {allowedAgentIds: ['main', 'ops']}}"
                .formatted(workspace))
        .start();
  }

  @BeforeEach
  void resetModel() {
    fixture.enableEcho();
  }

  @AfterAll
  void stopGateway() {
    fixture.close();
  }

  private JsonNode postHook(String route, String body, int expectedStatus) throws IOException {
    GatewayFixture.HttpResult result =
        fixture.httpPost("/hooks/" + route, AUTHORIZATION, body.replace('\'', '"'));
    assertThat(result.status()).as(result.body()).isEqualTo(expectedStatus);
    return Json.MAPPER.readTree(result.body());
  }

  private void openChat(long userId) {
    fixture.sendTelegramMessage(userId, "hello");
    fixture.awaitSentText(userId, "re hello");
  }

  /** Returns the texts of the model request for the next message of {@code userId}. */
  private String captureNextRequest(long userId) throws InterruptedException {
    fixture.model.holdCalls();
    fixture.sendTelegramMessage(userId, "what was that?");
    ModelCall call = fixture.model.awaitNextCall();
    call.sendAnswer("explained");
    fixture.awaitSentText(userId, "explained");
    return call.getBody().path("messages").toString();
  }

  @Test
  void agent_withChat_deliversAnswerAndAddsItToHistoryOnce() throws Exception {
    openChat(11);

    JsonNode response =
        postHook(
            "agent",
            "{'message':'build"
                + " 7','agentId':'ops','channel':'telegram','to':11,'waitForCompletion':true}",
            200);

    assertThat(response.path("completion"))
        .isEqualTo(
            Json.MAPPER.valueToTree(
                Map.of(
                    "status",
                    "ok",
                    "delivered",
                    true,
                    "deliveryAttempted",
                    true,
                    "replyDisposition",
                    "visible")));
    assertThat(fixture.listSentTexts(11)).containsExactly("re hello", "re build 7");
    assertThat(
            fixture
                .gateway
                .getClient()
                .callMethod("chat.history", Map.of("sessionKey", "agent:main:telegram:direct:11"))
                .toString())
        .contains("re build 7");
    assertThat(captureNextRequest(11)).containsOnlyOnce("re build 7");
    assertThat(fixture.gateway.runCommand("why", "--id", response.path("runId").asText()).stdout())
        .contains("agent:ops:hook:", "reply sent");
  }

  @Test
  void send_chatWithoutSession_postsWithoutModelAndJoinsFirstTurn() throws Exception {
    // Admission rejects a bot's message, so only the platform knows the chat.
    ObjectNode rejected = fixture.telegram.createMessage(12, 12, "rejected");
    rejected.withObjectProperty("from").put("is_bot", true);
    fixture.telegram.deliverMessage(rejected);
    int callCount = fixture.model.getCallCount();
    String body =
        "{'text':'/stop the disk is"
            + " full','channel':'telegram','to':'12','idempotencyKey':'disk','waitForCompletion':true}";

    JsonNode first = postHook("send", body, 200);

    assertThat(postHook("send", body, 200)).isEqualTo(first);
    assertThat(fixture.listSentTexts(12)).containsExactly("/stop the disk is full");
    assertThat(fixture.model.getCallCount()).isEqualTo(callCount);
    assertThat(captureNextRequest(12)).containsSubsequence("the disk is full", "what was that?");
  }

  @Test
  void agent_channelLast_deliversOnceToOwnerWhoLastWrote() throws Exception {
    String body =
        "{'message':'deploy','channel':'last','idempotencyKey':'last','waitForCompletion':true}";
    assertThat(postHook("agent", body, 400).path("error").asText()).contains("set channel and to");
    openChat(32);
    openChat(31);
    openChat(33);

    JsonNode first = postHook("agent", body, 200);
    fixture.sendTelegramMessage(32, "again");
    fixture.awaitSentText(32, "re again");

    assertThat(postHook("agent", body, 200)).isEqualTo(first);
    assertThat(fixture.listSentTexts(31)).containsExactly("re hello", "re deploy");
    assertThat(fixture.listSentTexts(32)).doesNotContain("re deploy");
    assertThat(fixture.listSentTexts(33)).containsExactly("re hello");
  }

  @Test
  void agent_commandText_reachesModelWithoutOwnerTools() throws Exception {
    fixture.model.holdCalls();

    postHook("agent", "{'message':'/status','deliver':false,'channel':'unknown'}", 200);

    ModelCall call = fixture.model.awaitNextCall();
    assertThat(call.getLastText()).endsWith("/status");
    assertThat(call.getToolNames()).doesNotContain("send_file");
    call.sendAnswer("ok");
  }

  @Test
  void agent_failedRun_reportsErrorAndPostsNothing() throws Exception {
    openChat(13);
    fixture.model.setHandler(call -> call.sendError(400, "private detail"));

    JsonNode response =
        postHook(
            "agent",
            "{'message':'x','channel':'telegram','to':'13','waitForCompletion':true}",
            200);

    assertThat(response.at("/completion/status").asText()).isEqualTo("error");
    assertThat(response.toString()).doesNotContain("private detail");
    assertThat(fixture.listSentTexts(13)).containsExactly("re hello");
  }

  @Test
  void agentMethod_deliver_carriesFiles() throws Exception {
    openChat(14);
    fixture.model.enqueueHandlers(call -> call.callTool("send_file", "{\"path\":\"report.txt\"}"));

    fixture
        .gateway
        .getClient()
        .callMethod(
            "agent",
            Map.of(
                "message",
                "report",
                "idempotencyKey",
                "report",
                "deliver",
                true,
                "channel",
                "telegram",
                "to",
                "14"));

    GatewayFixture.waitUntil(
        () -> assertThat(fixture.telegram.getCalls("sendDocument")).hasSize(1));
  }

  @Test
  void sendCommand_withChannel_postsTextOrReportsFailure() {
    openChat(15);
    assertThat(
            fixture
                .gateway
                .runCommand("send", "--channel", "telegram", "--to", "15", "deployed")
                .stdout())
        .contains("Sent.");
    assertThat(fixture.listSentTexts(15)).containsExactly("re hello", "deployed");

    fixture.telegram.getChats().blockBot(15);
    GatewayProcess.CommandResult blocked =
        fixture.gateway.runCommand("send", "--channel", "telegram", "--to", "15", "again");
    assertThat(blocked.exitCode()).isEqualTo(1);
    assertThat(blocked.stderr()).contains("Not delivered", "blocked");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          agent | nonsense | not valid JSON
          agent | [] | JSON object
          agent | {} | message is required
          agent | {'message':{}} | message must be a string
          agent | {'message':'x','deliver':'yes'} | deliver must be
          agent | {'message':'x','agentId':'private'} | hooks.allowedAgentIds
          agent | {'message':'x','sessionKey':'main'} | sessionKey
          agent | {'message':'x','channel':'telegram'} | both channel and to
          agent | {'message':'x','channel':'telegram','to':'1','accountId':'b'} | no account telegram/b
          send  | {'text':'x'} | both channel and to
          send  | {'text':' ','channel':'telegram','to':'1'} | blank
          """)
  void post_invalidBody_returns400WithCause(String route, String body, String expectedError)
      throws Exception {
    assertThat(postHook(route, body, 400).path("error").asText()).contains(expectedError);
  }

  @Test
  void tokens_eachOpensOnlyItsOwnRoutes() throws Exception {
    assertThat(fixture.httpPost("/hooks/agent", Map.of(), "{}").status()).isEqualTo(401);
    assertThat(
            fixture
                .httpPost(
                    "/hooks/send", Map.of("authorization", "Bearer " + GatewayProcess.TOKEN), "{}")
                .status())
        .isEqualTo(401);
    assertThat(fixture.httpGet("/metrics", AUTHORIZATION).status()).isEqualTo(401);
    assertThat(
            fixture
                .httpGet("/v1/models", Map.of("authorization", "Bearer " + GatewayProcess.TOKEN))
                .status())
        .isEqualTo(404);
  }
}
