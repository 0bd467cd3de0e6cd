package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import com.anthropic.models.messages.MessageCreateParams;
import com.anthropic.models.messages.RawMessageStreamEvent;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.openai.models.chat.completions.ChatCompletionChunk;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.responses.ResponseCreateParams;
import com.openai.models.responses.ResponseStreamEvent;
import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.Tool;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Validates requests and the fake's events against the types of the vendors' Java SDKs. */
final class OfficialSdkTest extends EmbeddedAgentFixture {
  private static final FileData IMAGE = new FileData("a.png", "image/png", new byte[] {1, 2, 3});

  @ParameterizedTest
  @EnumSource(Api.class)
  void encodeRequest_allFeatures_isValidForSdk(Api api) throws Exception {
    session.effort = ReasoningEffort.HIGH;
    session.tools.add(
        new Tool() {
          @Override
          public Spec getSpec() {
            return new Spec("plot", "Plots.", "{}", false);
          }

          @Override
          public Output call(String arguments, AgentRun run) {
            return new Output("done", false, List.of(IMAGE));
          }
        });
    setHandlers(
        call -> call.streamReasoning("signature").streamText("Plotting").callTool("plot", "{}"),
        call -> call.sendAnswer("ok"));
    createAgent(
            api,
            new ModelConfig("fake", null, List.of(), null, 2000, Map.of("cacheRetention", "long")))
        .run(session.submitPrompt("A", IMAGE));
    ObjectNode body = calls.getLast().getBody().deepCopy();
    assertThat(body.toString().split("AQID", -1))
        .as("body split at the user's and the tool's image")
        .hasSize(3);
    // The SDKs add this field outside their request types.
    body.remove("stream");
    body.put("model", api == Api.ANTHROPIC_MESSAGES ? "claude-sonnet-5-5" : "gpt-6.1-sol");
    Map<String, ?> unknownFields =
        switch (api) {
          case OPENAI_COMPLETIONS ->
              parseOpenAi(body.toString(), ChatCompletionCreateParams.Body.class)
                  .validate()
                  ._additionalProperties();
          case OPENAI_RESPONSES ->
              parseOpenAi(body.toString(), ResponseCreateParams.Body.class)
                  .validate()
                  ._additionalProperties();
          case ANTHROPIC_MESSAGES ->
              parseAnthropic(body.toString(), MessageCreateParams.Body.class)
                  .validate()
                  ._additionalProperties();
        };
    assertThat(unknownFields).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"chat/completions", "responses", "messages"})
  void fakeModel_streamedEvents_areValidForSdk(String path) throws Exception {
    setHandlers(
        call -> call.streamReasoning("signature").streamText("Plotting").callTool("plot", "{}"));
    String body =
        toJson(
            "{'model':'fake','stream':true,'max_tokens':1,'messages':[{'role':'user','content':'A'}],'input':[{'role':'user','content':'A'}]}");
    List<String> events;
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      events =
          client
              .send(
                  HttpRequest.newBuilder(URI.create(server.getBaseUrl() + "/" + path))
                      .header("anthropic-version", "2023-06-01")
                      .POST(HttpRequest.BodyPublishers.ofString(body))
                      .build(),
                  HttpResponse.BodyHandlers.ofLines())
              .body()
              .filter(line -> line.startsWith("data: {"))
              .map(line -> line.substring("data: ".length()))
              .toList();
    }
    assertThat(events)
        .hasSizeGreaterThan(4)
        .allSatisfy(event -> {
          switch (path) {
            case "responses" -> parseOpenAi(event, ResponseStreamEvent.class).validate();
            case "messages" -> parseAnthropic(event, RawMessageStreamEvent.class).validate();
            default -> parseOpenAi(event, ChatCompletionChunk.class).validate();
          }
        });
  }

  private static <T> T parseOpenAi(String json, Class<T> type) throws IOException {
    return com.openai.core.ObjectMappers.jsonMapper().readValue(json, type);
  }

  private static <T> T parseAnthropic(String json, Class<T> type) throws IOException {
    return com.anthropic.core.ObjectMappers.jsonMapper().readValue(json, type);
  }
}
