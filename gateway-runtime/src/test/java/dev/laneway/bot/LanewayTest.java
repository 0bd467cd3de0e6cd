package dev.laneway.bot;

import static dev.laneway.bot.BotFixture.ECHO_AGENT;
import static dev.laneway.bot.BotFixture.createBuilder;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.config.source.ConfigException;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.session.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class LanewayTest {
  private final TestChannel channel = new TestChannel();
  private final TestChat ada = channel.getDirectChat("ada");

  @TempDir Path directory;

  @Test
  void agent_afterRestart_readsHistoryAndFiles() throws Exception {
    try (var _ = createBuilder(directory, channel).agent(ECHO_AGENT).start()) {
      assertThat(ada.ask("hi")).isEqualTo("You said: hi");
    }
    Agent agent =
        run -> {
          run.sendNotice("working for " + run.sender().id());
          run.attachFile(new FileData("copy.txt", "text/plain", run.files().getFirst().bytes()));
          run.reply(run.history().size() + " entries");
        };

    try (var _ = createBuilder(directory, channel).agent(agent).start()) {
      ada.sendMessage("copy", new FileData("a.txt", "text/plain", "content".getBytes(UTF_8)));

      assertThat(ada.awaitReply()).isEqualTo("working for test:ada");
      assertThat(ada.awaitReply()).isEqualTo("3 entries");
      assertThat(ada.awaitFile().bytes()).asString().isEqualTo("content");
    }
  }

  @Test
  void agent_messagesDuringRun_steersTakenOnesAndRunsOthersSeparately() throws Exception {
    var replyPermits = new Semaphore(0);
    Agent agent =
        run -> {
          run.stream("started " + run.text() + " ");
          if (run.text().equals("one")) {
            var steerPermits = new Semaphore(0);
            run.onSteer(steerPermits::release);
            steerPermits.acquire();
            run.stream("with " + run.takeSteers().getFirst().text());
            replyPermits.acquire();
          }
        };

    try (var _ = createBuilder(directory, channel).agent(agent).start()) {
      String first = ada.sendMessage("one");
      assertThat(ada.awaitPreview(first)).startsWith("started one");
      String second = ada.sendMessage("two");
      assertThat(ada.awaitPreview(first)).endsWith("with two");
      ada.sendMessage("three");
      replyPermits.release();

      assertThat(ada.awaitReply()).isEqualTo("started one with two");
      assertThat(ada.awaitOutcome(second).reason()).isEqualTo("it was steered into a run");
      assertThat(ada.awaitReply()).startsWith("started three");
    }
  }

  @Test
  void agent_stoppedOrThrowing_endsOnlyItsOwnMessage() throws Exception {
    var cancellations = new Semaphore(0);
    Agent agent =
        run -> {
          switch (run.text()) {
            case "hang" -> {
              // A listener that blocks must not block the writer thread.
              run.onCancel(() -> {
                cancellations.release();
                new Semaphore(0).acquireUninterruptibly();
              });
              run.stream("waiting ");
              new CountDownLatch(1).await();
            }
            case "throw" -> throw new IOException("no connection");
            default -> run.reply("ok");
          }
        };

    try (var _ = createBuilder(directory, channel).agent(agent).start()) {
      String hanging = ada.sendMessage("hang");
      ada.awaitPreview(hanging);
      TestChat bob = channel.getDirectChat("bob");
      assertThat(bob.ask("throw")).isEqualTo("No answer: the agent had an internal error.");
      ada.sendMessage("/stop");

      assertThat(ada.awaitOutcome(hanging).outcome()).isEqualTo(Outcome.CANCELLED);
      assertThat(cancellations.tryAcquire(10, TimeUnit.SECONDS)).isTrue();
      assertThat(bob.ask("again")).isEqualTo("ok");
    }
  }

  @Test
  void start_fileAndCode_codeOverridesFileAndBindingsSelectAgents() throws Exception {
    Path file =
        Files.writeString(
            directory.resolve("bot.json5"),
            """
            {agents: {defaults: {model: 'ollama/unused'}}, limits: {messageChars: 1000},
             bindings: [{agentId: 'support', match: {channel: 'test', peer: {kind: 'direct', id: 'bob'}}}]}
            """);

    try (var _ =
        createBuilder(directory, channel)
            .configFile(file)
            .config("limits.messageChars", 200)
            .agent(ECHO_AGENT)
            .agent("support", run -> run.reply(run.sessionKey()))
            .start()) {
      assertThat(ada.ask("hi")).isEqualTo("You said: hi");
      assertThat(ada.ask("x".repeat(201))).contains("the limit is 200");
      assertThat(channel.getDirectChat("bob").ask("hi")).isEqualTo("agent:support:test:direct:bob");
    }
  }

  @Test
  void start_unknownKeyOrChannel_throwsWithKey() {
    assertThatThrownBy(
            createBuilder(directory, channel)
                    .config("limits.messageChar", 5)
                    .channel("telegram", Map.of("botToken", "x"))
                ::start)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(
            "did you mean messageChars", "channels.telegram", "on the class path");
  }
}
