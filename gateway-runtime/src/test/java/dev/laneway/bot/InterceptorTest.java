package dev.laneway.bot;

import static dev.laneway.bot.BotFixture.ECHO_AGENT;
import static dev.laneway.bot.BotFixture.createBuilder;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.laneway.fakes.model.FakeModel;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.InterceptedText.Kind;
import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.plugin.spi.MessageInterceptor.Accept;
import dev.laneway.plugin.spi.MessageInterceptor.Reject;
import dev.laneway.runtime.plugin.LoadedPlugin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class InterceptorTest {
  /** It contains spaces, so that withholding an incomplete word is not enough. */
  private static final String SECRET = "4929 7713 5550 1234";

  private static final String SECRET_PREFIX = "4929 77";
  private static final MessageInterceptor REDACTOR =
      MessageInterceptor.rewriteText(text -> text.replace(SECRET, "[redacted]"));

  private final TestChannel channel = new TestChannel();
  private final TestChat ada = channel.getDirectChat("ada");

  @TempDir Path directory;

  @Test
  void redactedSecret_fromEverySource_isAbsentFromDatabasePreviewsAndModelRequests()
      throws Exception {
    List<String> requests = new CopyOnWriteArrayList<>();
    var answerPermits = new Semaphore(0);
    var observedPreviews = new ArrayList<String>();
    String padding = "some more words ".repeat(10);
    try (var model = FakeModel.start();
        var _ =
            createBuilder(directory, channel)
                .config("models.providers.fake.baseUrl", model.getBaseUrl())
                .config("agents.defaults.model", "fake/one")
                .config("messages.queue.mode", "followup")
                .tool(
                    Tool.of(
                        "lookup",
                        "Returns a card.",
                        "{\"type\":\"object\"}",
                        (_, _) -> Tool.Output.of("tool " + SECRET)))
                .command(ChatCommand.of("card", "", "Show the card", _ -> "command " + SECRET))
                .interceptor(REDACTOR)
                .start()) {
      model.enqueueHandlers(
          call -> call.callTool("lookup", "{}"),
          call -> {
            requests.add(call.getBody().toString());
            for (char character :
                (padding + "answer " + SECRET + " " + padding + padding).toCharArray()) {
              call.streamText(String.valueOf(character));
            }
            answerPermits.acquire();
            call.finishResponse();
          });
      model.setHandler(call -> {
        requests.add(call.getBody().toString());
        call.sendAnswer("done");
      });
      TestChat group = channel.getGroupChat("team", "ada");

      group.sendUnaddressed("context " + SECRET);
      group.editMessage(group.sendUnaddressed("original"), "context edit " + SECRET);
      String first =
          group.sendMessage(
              "message " + SECRET,
              new FileData("a.txt", "text/plain", ("file " + SECRET).getBytes(UTF_8)));
      do {
        observedPreviews.add(group.awaitPreview(first));
      } while (!observedPreviews.getLast().contains("answer [redacted]"));
      assertThat(
              group.editMessage(
                  group.sendWithQuote("original", "quote " + SECRET), "edit " + SECRET))
          .isTrue();
      answerPermits.release();

      assertThat(group.awaitReply()).contains("answer [redacted]");
      assertThat(group.awaitReply()).isEqualTo("done");
      assertThat(group.ask("/card " + SECRET)).isEqualTo("command [redacted]");
      observedPreviews.addAll(group.getPreviews(first));
      // While the gateway runs, the write-ahead log still has every version of each row.
      assertThat(readStateDirectory()).contains("message [redacted]").doesNotContain(SECRET_PREFIX);
    }

    assertThat(observedPreviews).noneMatch(preview -> preview.contains("4929"));
    assertThat(requests).noneMatch(request -> request.contains(SECRET_PREFIX));
    assertThat(requests.getLast())
        .contains(
            Stream.of(
                    "context", "context edit", "message", "file", "tool", "answer", "quote", "edit")
                .map(source -> source + " [redacted]")
                .toList());
    assertThat(readStateDirectory()).doesNotContain(SECRET_PREFIX);
  }

  @Test
  void redactedSecret_inUploadedDocumentsOrFileNames_isNeverStored() throws Exception {
    Agent agent =
        run ->
            run.reply(
                run.files().stream()
                    .map(file -> file.name() + ": " + new String(file.bytes(), UTF_8))
                    .collect(joining("; ")));

    try (var _ = createBuilder(directory, channel).agent(agent).interceptor(REDACTOR).start()) {
      ada.sendMessage(
          "read these",
          new FileData(
              "name " + SECRET + ".txt",
              "text/plain",
              ("café " + SECRET + " and more words").getBytes(ISO_8859_1)),
          new FileData("a.pdf", "application/pdf", createPdf("page " + SECRET)),
          new FileData(
              "a.bin",
              "application/octet-stream",
              ("\0\1\2\3\377".repeat(50) + SECRET).getBytes(ISO_8859_1)));

      assertThat(List.of(ada.awaitReply(), ada.awaitReply()))
          .satisfiesExactly(
              notice -> assertThat(notice).contains("Could not read `a.bin`"),
              answer ->
                  assertThat(answer)
                      .contains("name [redacted].txt", "[redacted] and more", "page [redacted]"));
      assertThat(readStateDirectory()).doesNotContain(SECRET_PREFIX);
    }
  }

  private static byte[] createPdf(String text) {
    String content = "BT /F1 12 Tf 50 700 Td (" + text + ") Tj ET";
    return """
    %%PDF-1.4
    1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
    2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
    3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R
    /Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
    4 0 obj <</Length %d>> stream
    %s
    endstream endobj
    trailer <</Root 1 0 R>>
    %%%%EOF
    """
        .formatted(content.length(), content)
        .getBytes(ISO_8859_1);
  }

  @Test
  void redactedSecret_inToolCall_reachesNeitherToolNorDatabaseNorNextRequest() throws Exception {
    var toolArguments = new CompletableFuture<String>();
    var nextRequest = new CompletableFuture<String>();
    Tool tool =
        Tool.of(
            "save",
            "Saves cards.",
            "{\"type\":\"object\"}",
            (arguments, _) -> {
              toolArguments.complete(arguments);
              return Tool.Output.of("saved");
            });
    try (var model = FakeModel.start();
        var _ =
            createBuilder(directory, channel)
                .config("models.providers.fake.baseUrl", model.getBaseUrl())
                .config("agents.defaults.model", "fake/one")
                .tool(tool)
                .interceptor(REDACTOR)
                .start()) {
      model.enqueueHandlers(
          call -> call.callTool("save", "{\"cards\":[\"" + SECRET + "\"],\"count\":1}"),
          call -> {
            nextRequest.complete(call.getBody().toString());
            call.sendAnswer("done");
          });

      assertThat(ada.ask("hi")).isEqualTo("done");
      assertThat(toolArguments).isCompletedWithValue("{\"cards\":[\"[redacted]\"],\"count\":1}");
      assertThat(nextRequest.get()).contains("[redacted]").doesNotContain(SECRET_PREFIX);
      assertThat(readStateDirectory()).doesNotContain(SECRET_PREFIX);
    }
  }

  @Test
  void redactedSecret_inAgentException_isNeverStored() throws Exception {
    Agent agent =
        _ -> {
          throw new AgentException("notice " + SECRET, "detail " + SECRET);
        };

    try (var _ = createBuilder(directory, channel).agent(agent).interceptor(REDACTOR).start()) {
      assertThat(ada.ask("hi")).contains("notice [redacted]");
      assertThat(readStateDirectory()).contains("detail [redacted]").doesNotContain(SECRET_PREFIX);
    }
  }

  @Test
  void inboundInterceptor_rejectsThrowsOrHangs_refusesOnlyThatMessageWithoutStoringIt()
      throws Exception {
    MessageInterceptor interceptor =
        text ->
            switch (text.text().split(" ", 2)[0]) {
              case "reject" -> new Reject("it is off topic");
              case "throw" -> throw new IllegalStateException(text.text());
              case "hang" -> {
                new CountDownLatch(1).await();
                yield new Accept(text.text());
              }
              default -> new Accept(text.text());
            };

    try (var _ =
        createBuilder(directory, channel)
            .agent(ECHO_AGENT)
            .interceptor(interceptor)
            .config("plugins.entries.application.timeout", "500ms")
            .start()) {
      assertThat(ada.ask("reject " + SECRET)).isEqualTo("Not read: it is off topic.");
      assertThat(ada.ask("throw " + SECRET))
          .isEqualTo(
              "Not read: an interceptor of the plugin application threw IllegalStateException.");
      MessageStatus status = ada.awaitOutcome(ada.sendMessage("hang " + SECRET));
      assertThat(status.outcome()).isEqualTo(Outcome.REFUSED);
      assertThat(status.reason())
          .isEqualTo("an interceptor of the plugin application timed out after 500ms");
      assertThat(ada.awaitReply()).startsWith("Not read");
      channel.getGroupChat("team", "ada").sendUnaddressed("reject " + SECRET);

      assertThat(channel.getGroupChat("team", "ada").ask("hi")).isEqualTo("You said: hi");
      assertThat(readStateDirectory()).doesNotContain(SECRET_PREFIX);
    }
  }

  @Test
  void inboundInterceptor_secretInSenderName_isNeitherStoredNorPassedToAgent() throws Exception {
    var sender = Sender.person("eve", "Eve " + SECRET);
    var platform = new TestPlatform(Duration.ofSeconds(10));
    var chat = new TestChat(platform, Address.of("eve"), new Conversation.Direct(null), sender);
    MessageInterceptor interceptor =
        text ->
            text.text().equals("reject")
                ? new Reject("it is off topic")
                : REDACTOR.interceptText(text);

    try (var _ =
        Laneway.builder()
            .stateDirectory(directory)
            .plugin(new LoadedPlugin.ChannelOnlyPlugin(platform))
            .config("channels.test", Map.of("dmPolicy", "allowlist", "allowFrom", List.of("eve")))
            .agent(run ->
                run.reply(
                    run.messages().getFirst().context().contains(SECRET_PREFIX)
                        ? "leaked"
                        : run.origin().senderName()))
            .interceptor(interceptor)
            .start()) {
      chat.sendWithQuote("hi", "earlier");
      assertThat(chat.awaitReply()).isEqualTo("Eve [redacted]");
      assertThat(chat.ask("reject")).startsWith("Not read");
      new TestChat(
              platform,
              Address.of("bob"),
              new Conversation.Direct(null),
              Sender.person("bob", SECRET))
          .sendMessage("no access");

      assertThat(readStateDirectory()).contains("bob").doesNotContain(SECRET_PREFIX);
    }
  }

  @Test
  void inboundInterceptor_slowForOneMessage_keepsChatOrderAndDelaysNoOtherChat() throws Exception {
    var entered = new Semaphore(0);
    var resumePermits = new Semaphore(0);
    List<String> intercepted = new CopyOnWriteArrayList<>();
    MessageInterceptor interceptor =
        text -> {
          if (text.text().equals("slow")) {
            entered.release();
            resumePermits.acquire();
          }
          if (text.kind() == Kind.MESSAGE) {
            intercepted.add(text.text());
          }
          return new Accept(text.text());
        };

    try (var _ =
            createBuilder(directory, channel).agent(ECHO_AGENT).interceptor(interceptor).start();
        var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      Future<String> slow = executor.submit(() -> ada.sendMessage("slow"));
      entered.acquire();
      Future<String> next = executor.submit(() -> ada.sendMessage("next"));
      assertThat(channel.getDirectChat("bob").ask("other")).isEqualTo("You said: other");
      resumePermits.release();

      assertThat(ada.awaitOutcome(slow.get()).number())
          .isLessThan(ada.awaitOutcome(next.get()).number());
      assertThat(intercepted).containsExactly("other", "slow", "next");
    }
  }

  @Test
  void outboundInterceptor_rejectedOrEndlessAnswer_failsWithoutPreviewOrStorage() throws Exception {
    MessageInterceptor interceptor =
        text ->
            text.text().contains(SECRET)
                ? new Reject("the answer has a card number")
                : new Accept(text.text());
    Agent agent =
        run -> {
          do {
            run.stream((SECRET + " ").repeat(20));
          } while (run.text().equals("endless"));
        };

    try (var _ = createBuilder(directory, channel).agent(agent).interceptor(interceptor).start()) {
      String messageId = ada.sendMessage("hi");

      assertThat(ada.awaitReply()).isEqualTo("No answer: the answer has a card number.");
      assertThat(ada.awaitOutcome(messageId).outcome()).isEqualTo(Outcome.FAILED);
      assertThat(ada.getPreviews(messageId)).isEmpty();
      assertThat(ada.ask("endless")).isEqualTo("No answer: the answer is longer than the limit.");
      assertThat(readStateDirectory()).doesNotContain(SECRET_PREFIX);
    }
  }

  @Test
  void threadHistory_withSecret_isRedactedBeforeStorage() throws Exception {
    Sender sender = Sender.person("1", "Eve");
    Channel platform = mock(Channel.class);
    when(platform.hasThreadHistory()).thenReturn(true);
    when(platform.fetchThread(any(), anyInt()))
        .thenReturn(
            new ThreadHistory(
                Optional.of(new InboundMessage.Quote(sender, false, "title " + SECRET)),
                Optional.empty(),
                List.of(
                    new ThreadHistory.Post(
                        "0", null, new InboundMessage.Quote(sender, false, "reply " + SECRET)))));
    var plugin = new StubChannelPlugin(platform);
    var prompt = new CompletableFuture<String>();

    try (var _ =
        createBuilder(directory, channel)
            .channel(plugin, Map.of("groupPolicy", "open"))
            .agent(run -> prompt.complete(run.messages().getFirst().prompt()))
            .interceptor(REDACTOR)
            .start()) {
      plugin
          .context()
          .get()
          .inbox()
          .receive(
              InboundMessage.text(
                  "1",
                  new Address("team", "7"),
                  new Conversation.Room("group", "team", "thread:7", List.of("team")),
                  sender,
                  "hi",
                  true))
          .get();

      assertThat(prompt.get(10, TimeUnit.SECONDS))
          .containsPattern("title .redacted")
          .contains("reply [redacted]");
      assertThat(readStateDirectory()).doesNotContain(SECRET_PREFIX);
    }
  }

  private String readStateDirectory() throws IOException {
    var content = new StringBuilder();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        content.append(Files.readString(file, ISO_8859_1));
      }
    }
    return content.toString();
  }
}
