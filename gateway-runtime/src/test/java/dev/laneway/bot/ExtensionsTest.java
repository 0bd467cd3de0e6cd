package dev.laneway.bot;

import static dev.laneway.bot.BotFixture.ECHO_AGENT;
import static dev.laneway.bot.BotFixture.createBuilder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.SessionInfo;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.ConfigurablePlugin;
import dev.laneway.plugin.spi.Plugin;
import dev.laneway.support.agent.TurnInput;
import java.lang.management.ManagementFactory;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ExtensionsTest {
  private static final String SCHEMA = "{\"type\":\"object\"}";

  private final TestChannel channel = new TestChannel();
  private final TestChat ada = channel.getDirectChat("ada");

  @TempDir Path directory;

  record GreetingConfig(@Setting("The greeting.") String greeting) {}

  static final class GreetingPlugin implements ConfigurablePlugin<GreetingConfig> {
    @Override
    public Class<GreetingConfig> getConfigType() {
      return GreetingConfig.class;
    }

    @Override
    public List<String> getEnvironmentVariables() {
      return List.of("GREETING_*");
    }

    @Override
    public Plugin createExtensions(GreetingConfig config, PluginContext context) {
      return new Plugin() {
        @Override
        public List<ChatCommand> getCommands() {
          return List.of(
              ChatCommand.of(
                  "greet",
                  "<name>",
                  "Greet",
                  call ->
                      config.greeting()
                          + " "
                          + call.arguments()
                          + " "
                          + context.environment().keySet()));
        }
      };
    }
  }

  @Test
  void agent_busyLoopOnEveryProcessor_delaysNoOtherChat() throws Exception {
    int processorCount = Runtime.getRuntime().availableProcessors();
    var started = new Semaphore(0);
    var release = new CompletableFuture<Boolean>();
    Agent agent =
        run -> {
          if (run.text().equals("spin")) {
            started.release();
            while (!release.isDone()) {
              Thread.onSpinWait();
            }
          }
          run.reply("done");
        };

    var scheduler = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
    int parallelism = scheduler.getParallelism();
    try (var _ =
        createBuilder(directory, channel)
            .config("agents.defaults.maxConcurrent", processorCount + 1)
            .agent(agent)
            .start()) {
      assertThat(scheduler.getParallelism()).isLessThanOrEqualTo(parallelism);
      try {
        for (int index = 0; index < processorCount; index++) {
          channel.getDirectChat("sender" + index).sendMessage("spin");
          started.acquire();
        }

        assertThat(ada.ask("hi")).isEqualTo("done");
      } finally {
        release.complete(true);
      }
    }
  }

  @Test
  void runtimeWithOwnHistory_afterPosts_receivesThemOnce() throws Exception {
    String token = "hook-token-0123456789abcdefgh";
    BlockingQueue<String> inputs = new LinkedBlockingQueue<>();
    Agent agent =
        run -> {
          inputs.add(TurnInput.EMPTY.withRunContext(run.agentRun()).text());
          run.reply("done");
        };
    try (var laneway =
            createBuilder(directory, channel)
                .config("hooks", Map.of("enabled", true, "token", token))
                .agent(agent)
                .start();
        var http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
      ada.ask("one");
      for (String text : List.of("Build 7 failed", "Build 8 passed")) {
        String body =
            "{\"text\":\"%s\",\"channel\":\"test\",\"to\":\"direct-ada\"}".formatted(text);
        http.send(
            HttpRequest.newBuilder(laneway.getUrl().resolve("/hooks/send"))
                .header("authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.discarding());
        assertThat(ada.awaitReply()).isEqualTo(text);
      }
      ada.ask("two");
      ada.ask("three");
    }

    assertThat(inputs)
        .satisfiesExactly(
            input -> assertThat(input).isEmpty(),
            input -> assertThat(input).containsSubsequence("Build 7 failed", "Build 8 passed"),
            input -> assertThat(input).isEmpty());
  }

  @Test
  void configurablePlugin_receivesItsConfigAndOnlyDeclaredVariables() throws Exception {
    Laneway.Builder builder =
        createBuilder(directory, channel)
            .plugin(new GreetingPlugin())
            .environment(Map.of("GREETING_NAME", "a", "OTHER_KEY", "b"));
    assertThatThrownBy(builder::start)
        .hasMessageContaining("plugins.entries.greeting.config.greeting: is missing");

    try (var _ = builder.config("plugins.entries.greeting.config.greeting", "Ciao").start()) {
      assertThat(ada.ask("/greet Bob")).isEqualTo("Ciao Bob [GREETING_NAME]");
      assertThat(ada.ask("/help")).contains("/greet");
    }
  }

  @Test
  void start_requiredPluginIsMissing_throws() {
    Laneway.Builder builder = createBuilder(directory, channel).agent(run -> run.reply("A"));
    assertThatThrownBy(builder.config("plugins.entries.redactor.required", true)::start)
        .hasMessageContaining(
            "plugins.entries.redactor: the plugin is required, but it is not loaded");
  }

  @Test
  void commandsToolsAndListeners_throwOrHang_failOnlyThemselves() throws Exception {
    BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
    Laneway.Builder builder =
        createBuilder(directory, channel)
            .config(
                "plugins.entries.application", Map.of("timeout", "400ms", "toolTimeout", "200ms"))
            .agent(run -> run.reply(run.callTool(run.text(), "{}").text()))
            .command(ChatCommand.of("hang", "", "Hang", _ -> blockForever()))
            .command(
                ChatCommand.of(
                    "crash",
                    "",
                    "Throw",
                    _ -> {
                      throw new StackOverflowError();
                    }))
            .command(ChatCommand.of("admin", "", "Administer", _ -> "done").withOwnersOnly())
            .tool(Tool.of("hang", "Hangs.", SCHEMA, (_, _) -> Tool.Output.of(blockForever())))
            .tool(
                Tool.of(
                    "crash",
                    "Throws.",
                    SCHEMA,
                    (_, _) -> {
                      throw new NoClassDefFoundError();
                    }))
            .tool(
                Tool.of(
                    "invalid", "Has no schema.", "not JSON", (_, _) -> Tool.Output.of("called")))
            .tool(Tool.of("work", "Works.", SCHEMA, (_, _) -> Tool.Output.of("worked")))
            .listener(_ -> blockForever())
            .listener(event -> {
              if (event instanceof SessionEvent.MessageEnded ended) {
                outcomes.add(ended.status().outcome());
                throw new IllegalStateException();
              }
            });

    try (var _ = builder.start()) {
      assertThat(ada.ask("/hang"))
          .isEqualTo(
              "No answer: the command /hang of the plugin application timed out after 400ms.");
      assertThat(ada.ask("/crash")).contains("threw StackOverflowError");
      assertThat(ada.ask("/admin")).contains("is for owners");
      assertThat(ada.ask("hang"))
          .contains("the tool hang of the plugin application timed out after 200ms");
      assertThat(ada.ask("crash")).contains("threw NoClassDefFoundError");
      assertThat(ada.ask("invalid")).isEqualTo("There is no tool named invalid.");
      assertThat(ada.ask("work")).isEqualTo("worked");
    }
    assertThat(outcomes)
        .startsWith(Outcome.FAILED, Outcome.FAILED, Outcome.HANDLED, Outcome.ANSWERED)
        .hasSize(7);
  }

  @Test
  void command_interruptedByShutdown_failsAndIsNotRepeated() throws Exception {
    var executions = new Semaphore(0);
    Laneway.Builder builder =
        createBuilder(directory, channel)
            .agent(ECHO_AGENT)
            .command(
                ChatCommand.of(
                    "hang",
                    "",
                    "Hang",
                    _ -> {
                      executions.release();
                      return blockForever();
                    }));
    try (var _ = builder.start()) {
      ada.sendMessage("/hang");
      executions.acquire();
      assertThat(ada.ask("hi")).isEqualTo("You said: hi");
    }

    try (var _ = builder.start()) {
      assertThat(ada.awaitReply()).contains("interrupted while executing the command");
      assertThat(executions.availablePermits()).isZero();
    }
  }

  @Test
  void channel_withoutAllSessions_cannotReadStopOrJoinOtherSessions() throws Exception {
    var plugin = new StubChannelPlugin(mock(Channel.class));
    CompletableFuture<ChannelContext> context = plugin.context();
    String adaSession = "agent:main:test:direct:ada";
    String ownSession = "agent:main:other:1";
    Set<String> watchedSessions = ConcurrentHashMap.newKeySet();

    try (var _ =
        createBuilder(directory, channel).channel(plugin, Map.of()).agent(ECHO_AGENT).start()) {
      Conversations conversations = context.get().conversations();
      conversations.watch(event -> watchedSessions.add(event.sessionKey()));
      context.get().inbox().receive(createMessage("1", ownSession)).get();
      ada.ask("private");

      assertThatThrownBy(conversations.history(adaSession, Long.MAX_VALUE, 10)::get)
          .hasCauseInstanceOf(SecurityException.class);
      assertThatThrownBy(conversations.stop(adaSession, new Requester("other:1", true))::get)
          .hasCauseInstanceOf(SecurityException.class);
      assertThatThrownBy(context.get().inbox().receive(createMessage("2", adaSession))::get)
          .hasMessageContaining("must begin with \"other:\"");
      assertThat(conversations.list("", null, 10).get())
          .extracting(SessionInfo::key)
          .containsExactly(ownSession);
      assertThat(conversations.history(ownSession, Long.MAX_VALUE, 10).get()).isNotEmpty();
      assertThat(watchedSessions).containsExactly(ownSession);
    }
  }

  @Test
  void destructiveTool_calledByMember_runsOnlyAfterApproval() throws Exception {
    var callCount = new AtomicInteger();
    TestChat owner = channel.getDirectChat("owner");
    try (var _ =
        createBuilder(directory, channel)
            .config("commands.ownerAllowFrom", List.of("test:owner"))
            .tool(
                Tool.of(
                        "erase",
                        "Erases.",
                        SCHEMA,
                        (_, _) -> Tool.Output.of("erased " + callCount.incrementAndGet()))
                    .asDestructive())
            .agent(run -> run.reply(run.callTool("erase", "{}").text()))
            .start()) {
      assertThat(owner.ask("erase")).isEqualTo("erased 1");
      String messageId = ada.sendMessage("erase");
      Matcher approval = Pattern.compile("/approve [\\w-]+").matcher(owner.awaitReply());
      assertThat(approval.find()).isTrue();
      assertThat(callCount).hasValue(1);

      owner.sendMessage(approval.group());

      assertThat(ada.awaitOutcome(messageId).outcome()).isEqualTo(Outcome.ANSWERED);
      assertThat(callCount).hasValue(2);
    }
  }

  private static InboundMessage createMessage(String id, String sessionKey) {
    return InboundMessage.text(
        id,
        Address.of("1"),
        new Conversation.Named(sessionKey),
        Sender.person("1", "Eve"),
        "hi",
        true);
  }

  private static String blockForever() throws InterruptedException {
    return new LinkedBlockingQueue<String>().take();
  }
}
