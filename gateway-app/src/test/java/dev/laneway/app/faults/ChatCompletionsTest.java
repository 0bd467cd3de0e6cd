package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.process.NodeScript;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The OpenAI-compatible routes, called by OpenAI's own client library. */
@Tag("e2e")
final class ChatCompletionsTest {
  private static final String SCRIPT =
      """
      import OpenAI from "openai";
      const options = { baseURL: process.env.URL, apiKey: process.env.TOKEN };
      const client = new OpenAI(options);
      const user = (content) => ({ role: "user", content });
      const ask = async (request, init) =>
        (await client.chat.completions.create({ model: "main", ...request }, init)).choices[0].message.content;
      const fail = (promise) => promise.then(() => "no error", (error) => `${error.status} ${error.message}`);

      console.log((await client.models.list()).data.map(({ id }) => id).join());
      console.log((await client.models.retrieve("openclaw/ops")).id);
      console.log(await ask({ messages: [user("one")], user: "ann" }));
      const second = [user("one"), { role: "assistant", content: "earlier" }, user("two")];
      console.log(await ask({ messages: second, user: "ann" }));
      console.log(await ask({ messages: second }));
      console.log(await ask({ messages: [user("other")], user: "ann", model: "ops" }));

      const stream_options = { include_usage: true };
      const stream = client.chat.completions.stream({ model: "laneway", messages: [user("😀 streamed")], stream_options });
      const deltas = [];
      stream.on("content", (delta) => deltas.push(delta));
      const { choices: [choice], usage } = await stream.finalChatCompletion();
      console.log(deltas.length > 1, choice.finish_reason, choice.message.content, usage.total_tokens);

      const repeat = async () => {
        const request = { model: "main", messages: [user("once")], user: "ann" };
        const { choices, usage } = await client.chat.completions.create(request, { headers: { "Idempotency-Key": "k" } });
        return `${choices[0].message.content} ${usage.prompt_tokens}+${usage.completion_tokens}`;
      };
      console.log(await repeat(), await repeat());

      const file = { type: "file", file: { filename: "a.txt", file_data: `data:text/plain;base64,${btoa("earlier")}` } };
      console.log(await ask({ messages: [user([file, { type: "text", text: "read" }])] }));

      console.log(await fail(ask({ messages: [user("x")], model: "gpt" })));
      console.log(await fail(ask({ messages: [user("reject")] })));
      console.log(await fail(client.chat.completions.stream({ model: "main", messages: [user("reject")] }).done()));
      console.log(await fail(new OpenAI({ ...options, apiKey: "wrong" }).models.list()));

      for await (const chunk of await client.chat.completions.create({ model: "main", stream: true, messages: [user("hang")] })) {
        if (chunk.choices[0].delta.content) break;
      }
      """;

  @Test
  void openAiClient_listsModelsAndCompletes(@TempDir Path home) throws Exception {
    try (var fixture = new GatewayFixture(home)) {
      var abandonedCall = new CompletableFuture<ModelCall>();
      fixture.model.setHandler(call -> {
        String body = call.getBody().path("messages").toString();
        if (call.getLastText().endsWith("reject")) {
          call.sendError(400, "invalid");
        } else if (call.getLastText().endsWith("hang")) {
          abandonedCall.complete(call.streamText("partial "));
        } else {
          long turnCount =
              call.getMessages().stream().filter(message -> message.role().equals("user")).count();
          call.streamText(turnCount + " " + body.contains("earlier") + " ")
              .sendAnswer(
                  body.contains("a.txt") ? "file" : call.getLastText().lines().toList().getLast());
        }
      });
      fixture
          .gateway
          .configure(
              "{gateway: {http: {endpoints: {chatCompletions: {enabled: true}}}}, agents: {list:"
                  + " [{id: 'main'}, {id: 'ops'}]}}")
          .start();

      List<String> lines =
          NodeScript.runScript(
              SCRIPT,
              home,
              Map.of(
                  "URL",
                  "http://127.0.0.1:" + fixture.gateway.getPort() + "/v1",
                  "TOKEN",
                  GatewayProcess.TOKEN));

      assertLinesMatch(
          List.of(
              "main,ops",
              "ops",
              "1 false one",
              "2 false two",
              "1 true two",
              "1 false other",
              "true stop 1 false 😀 streamed 15",
              "3 false once 10+5 3 false once 10+5",
              "1 true file",
              "404 .*the model gpt is not an agent.*",
              "502 .*no answer is available .failed.*",
              "undefined no answer is available .failed.*",
              "401 .*"),
          lines);
      assertThat(abandonedCall.thenCompose(ModelCall::getCancellation))
          .succeedsWithin(GatewayFixture.TIMEOUT);
      assertThat(fixture.model.getCallCount()).isEqualTo(10);
    }
  }
}
