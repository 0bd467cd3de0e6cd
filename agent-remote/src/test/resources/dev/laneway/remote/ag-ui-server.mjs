// A stateless agent on the official AG-UI packages, whose schemas validate each request and event.
import { EventType } from "@ag-ui/core";
import { EventSchema, RunAgentInputSchema } from "@ag-ui/core/schemas";
import { EventEncoder } from "@ag-ui/encoder";
import express from "express";
import OpenAI from "openai";

const model = new OpenAI({ baseURL: process.env.MODEL_URL, apiKey: "none", maxRetries: 0 });

async function runAgent(request, response) {
  const { threadId, runId, messages } = RunAgentInputSchema.parse(request.body);
  const encoder = new EventEncoder({ accept: request.get("accept") });
  const sendEvent = (event) => response.write(encoder.encode(EventSchema.parse(event)));
  const controller = new AbortController();
  response.on("close", () => controller.abort());
  response.type(encoder.getContentType());
  sendEvent({ type: EventType.RUN_STARTED, threadId, runId });
  try {
    const history = messages
      .filter(({ role, content }) => role !== "tool" && content)
      .map(({ role, content }) => ({ role, content }));
    const stream = await model.chat.completions.create(
      { model: "fake", messages: history, stream: true },
      { signal: controller.signal },
    );
    const toolCallId = crypto.randomUUID();
    sendEvent({ type: EventType.TOOL_CALL_START, toolCallId, toolCallName: "search" });
    sendEvent({ type: EventType.TOOL_CALL_ARGS, toolCallId, delta: "{}" });
    sendEvent({ type: EventType.TOOL_CALL_END, toolCallId });
    sendEvent({ type: EventType.TOOL_CALL_RESULT, messageId: crypto.randomUUID(), toolCallId, content: "found" });
    const messageId = crypto.randomUUID();
    sendEvent({ type: EventType.TEXT_MESSAGE_START, messageId, role: "assistant" });
    for await (const chunk of stream) {
      const delta = chunk.choices[0]?.delta.content;
      if (delta) sendEvent({ type: EventType.TEXT_MESSAGE_CONTENT, messageId, delta });
    }
    sendEvent({ type: EventType.TEXT_MESSAGE_END, messageId });
    sendEvent({ type: EventType.RUN_FINISHED, threadId, runId });
  } catch (error) {
    sendEvent({ type: EventType.RUN_ERROR, message: error.message });
  }
  response.end();
}

const server = express()
  .use((request, response, next) => (request.get("x-api-key") === "the-key" ? next() : response.sendStatus(401)))
  .post("/", express.json(), runAgent)
  .listen(0, "127.0.0.1", () => console.log(server.address().port));
