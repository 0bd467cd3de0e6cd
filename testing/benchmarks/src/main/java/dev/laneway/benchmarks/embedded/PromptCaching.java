package dev.laneway.benchmarks.embedded;

import dev.laneway.embedded.EmbeddedRuntimeFactory;
import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.fakes.model.AnthropicPromptCache;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.imageio.ImageIO;

/**
 * Measures the input cost of a 50-turn conversation under Anthropic's cache rules and prices. An
 * owner and a member alternate, with different tool permissions. Fifteen turns have an image and
 * ten have a tool call. It fails if the cost exceeds 20% of the uncached input.
 */
public final class PromptCaching {
  private static final int TURN_COUNT = 50;
  private static final int IMAGE_COUNT = 15;
  private static final double MAX_COST_RATIO = 0.2;
  private static final String TOOL_REQUEST = "Look it up.";
  private static final Sender OWNER = new Sender("ada", "Ada", Sender.Kind.ADMIN, Set.of());
  private static final Sender MEMBER = Sender.person("bob", "Bob");

  private PromptCaching() {}

  private record LookupTool(Tool.Spec spec) implements Tool {
    LookupTool(String name, boolean ownersOnly) {
      this(new Spec(name, "Looks up a record. ".repeat(80), "{}", ownersOnly));
    }

    @Override
    public Spec getSpec() {
      return spec;
    }

    @Override
    public Output call(String arguments, AgentRun run) {
      return Output.of("result ".repeat(100));
    }
  }

  public static void main(String[] args) throws Exception {
    var cache = new AnthropicPromptCache();
    try (var model = FakeModel.start();
        var agents =
            new EmbeddedRuntimeFactory(createModelsConfig(model), Map.of(), Time.system())) {
      model.setHandler(call -> {
        cache.billRequest(call.getBody());
        call.streamReasoning("signature");
        if (call.getLastText().contains(TOOL_REQUEST)) {
          call.callTool("lookup", "{}");
        } else {
          call.sendAnswer("answer. ".repeat(200));
        }
      });
      List<Tool> tools =
          List.of(new LookupTool("lookup", false), new LookupTool("administer", true));
      var agent =
          new AgentDefinition(
              agents.createRuntime(new EmbeddedSettings(List.of("test/claude"), null, null)),
              List.of(_ -> tools),
              null);
      var account =
          new AccountConfig(
              true,
              AccountConfig.DmPolicy.ALLOWLIST,
              List.of(MEMBER.id()),
              AccountConfig.GroupPolicy.OPEN,
              List.of(),
              false,
              false,
              AccountConfig.DEFAULTS.streaming(),
              AccountConfig.DEFAULTS.replyToMode(),
              null,
              20,
              false,
              null);
      BenchmarkChannel.runScenario(agent, account, PromptCaching::runConversation);
      double ratio = cache.getBilledTokens() / cache.getInputTokens();
      System.out.printf(
          "%d requests, %,d input tokens, billed as %,.0f (%.1f%%)%n",
          model.getCallCount(), cache.getInputTokens(), cache.getBilledTokens(), 100 * ratio);
      if (ratio > MAX_COST_RATIO) {
        throw new IllegalStateException("The cost ratio " + ratio + " exceeds " + MAX_COST_RATIO);
      }
    }
  }

  private static ModelsConfig createModelsConfig(FakeModel model) {
    return new ModelsConfig(
        ModelsConfig.Mode.REPLACE,
        Map.of(
            "test",
            new ProviderConfig(
                URI.create(model.getBaseUrl()),
                null,
                ProviderConfig.Api.ANTHROPIC_MESSAGES,
                Map.of(),
                null,
                List.of())));
  }

  private static void runConversation(BenchmarkChannel channel) throws InterruptedException {
    Instant startTime = Instant.now().minus(Duration.ofMinutes(TURN_COUNT));
    for (int turn = 0; turn < TURN_COUNT; turn++) {
      boolean hasImage = turn * IMAGE_COUNT % TURN_COUNT < IMAGE_COUNT;
      List<Attachment> attachments =
          hasImage
              ? List.of(
                  new Attachment.Inline(new FileData(turn + ".png", "image/png", createPng(turn))))
              : List.of();
      String text = "question? ".repeat(30) + (turn % 5 == 4 ? TOOL_REQUEST : "");
      channel.sendAndAwaitAnswer(
          new InboundMessage(
                  "m" + turn,
                  Address.of("shared"),
                  new Conversation.Named("shared"),
                  turn % 2 == 0 ? OWNER : MEMBER,
                  text,
                  true,
                  null,
                  attachments,
                  null)
              .withSentAt(startTime.plus(Duration.ofMinutes(turn))));
    }
  }

  /** Returns a distinct image for each {@code index}. */
  private static byte[] createPng(int index) {
    var bytes = new ByteArrayOutputStream();
    try {
      ImageIO.write(new BufferedImage(64 + index, 64, BufferedImage.TYPE_INT_RGB), "png", bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
