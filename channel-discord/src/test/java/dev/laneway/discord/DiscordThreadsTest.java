package dev.laneway.discord;

import static dev.laneway.discord.DiscordFixture.MENTION;
import static dev.laneway.discord.DiscordFixture.USER_ID;
import static dev.laneway.fakes.discord.FakeDiscord.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.fakes.discord.FakeDiscord.SentMessage;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.ScriptedAgent;
import dev.laneway.testkit.TestGateway;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Threads, forwards and commands with {@code autoThread}, through the real pipeline. */
@Execution(ExecutionMode.CONCURRENT)
final class DiscordThreadsTest {
  private static final String THREAD_ROUTE = "POST channels/#/messages/#/threads";

  private final FakeDiscord discord = new FakeDiscord();
  private final ScriptedAgent agent = new ScriptedAgent();
  private TestGateway<DiscordConfig> gateway;

  @BeforeEach
  void startGateway(@TempDir Path directory) {
    gateway =
        new TestGateway<>(
            new DiscordDriver(discord, new Routes(), true), agent, directory.resolve("state.db"));
    Polling.waitUntil("a connection", gateway::isReceiving);
  }

  @AfterEach
  void stopGateway() {
    gateway.close();
    discord.close();
    assertThat(discord.violations()).isEmpty();
  }

  @Test
  void mention_inChannel_opensThreadThatKeepsSession() {
    agent.addScript(AgentRun::getSessionKey);
    agent.addScript(AgentRun::getSessionKey);
    discord.postMessage(CHANNEL, USER_ID, "unaddressed");
    String request = discord.postMessage(CHANNEL, USER_ID, MENTION + "plan the release\nin detail");
    String sessionKey = "agent:main:discord:channel:" + CHANNEL + ":thread:" + request;
    awaitTexts(request, sessionKey);
    discord.postMessage(request, USER_ID, "and then?");

    awaitTexts(request, sessionKey, sessionKey);
    assertThat(discord.getChannelName(request)).isEqualTo("plan the release");
    assertThat(discord.getCallCount(THREAD_ROUTE)).isOne();
    assertThat(agent.findPrompt("plan").orElseThrow().context()).contains("unaddressed");
  }

  @Test
  void mention_threadNotPermitted_isAnsweredInChannel() {
    discord.failNext(THREAD_ROUTE, FakeDiscord.error(403, 50013, "Missing Permissions"));
    discord.postMessage(CHANNEL, USER_ID, MENTION + "hi");

    awaitTexts(CHANNEL, "re hi");
  }

  @Test
  void mention_inForumPost_includesTitle() {
    discord.addThread("55", CHANNEL, "How do I reset my key?", USER_ID);
    discord.postMessage("55", USER_ID, MENTION + "see title");

    awaitTexts("55", "re see title");
    assertThat(agent.findPrompt("see title").orElseThrow().context())
        .contains("Thread title:", "How do I reset my key?");
  }

  @Test
  void forward_withComment_isOneTurn() {
    String chat = discord.openPrivateChat(USER_ID);
    discord.postMessage(
        chat,
        USER_ID,
        "",
        message ->
            message
                .putArray("message_snapshots")
                .addObject()
                .putObject("message")
                .put("content", "ship it"));
    discord.postMessage(chat, USER_ID, "agreed?");

    awaitTexts(chat, "re [Forwarded] ship it agreed?");
  }

  @Test
  void slashCommand_inChannel_repliesOnlyThroughInteraction() {
    discord.invokeCommand(CHANNEL, USER_ID, "stop", "");

    Polling.waitUntilAsserted(() ->
        assertThat(discord.getEphemeralMessages(USER_ID))
            .extracting(SentMessage::content)
            .containsExactly("Nothing to stop."));
    assertThat(discord.getSentMessages()).isEmpty();
  }

  private void awaitTexts(String channel, String... expectedTexts) {
    Polling.waitUntilAsserted(() ->
        assertThat(discord.getSentMessages())
            .filteredOn(message -> message.channel().equals(channel))
            .extracting(SentMessage::getDisplayText)
            .containsExactly(expectedTexts));
  }
}
