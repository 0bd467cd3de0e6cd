// An agent on the official A2A SDK. It keeps a history per context, and answers with the model at MODEL_URL.
import { Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import OpenAI from "openai";

const model = new OpenAI({ baseURL: process.env.MODEL_URL, apiKey: "none", maxRetries: 0 });
const histories = new Map();
const activeTasks = new Map();

function publishStatus(bus, { taskId, contextId }, state, text) {
  const message = text && { messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
  const status = { state: `TASK_STATE_${state}`, message };
  bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
}

async function streamAnswer(bus, { taskId, contextId }, history, signal) {
  const artifactId = crypto.randomUUID();
  const stream = await model.chat.completions.create({ model: "fake", messages: history, stream: true }, { signal });
  let answer = "";
  for await (const chunk of stream) {
    const text = chunk.choices[0]?.delta.content;
    if (text) {
      const update = { taskId, contextId, artifact: { artifactId, parts: [{ text }] }, append: answer !== "" };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
      answer += text;
    }
  }
  signal.throwIfAborted();
  history.push({ role: "assistant", content: answer });
  return answer;
}

const executor = {
  async execute(request, bus) {
    const { taskId, contextId } = request;
    const { parts, metadata } = Message.toJSON(request.userMessage);
    const history = histories.getOrInsert(contextId, []);
    const active = activeTasks.get(taskId);
    if (active) {
      active.steers.push({ role: "user", content: parts[0].text });
      publishStatus(bus, request, "WORKING");
      return active.completion.promise;
    }

    const prefix = `${request.task ? "continued" : "new"} task in ${metadata.laneway.chat.id}`;
    history.push({ role: "user", content: `${prefix}: ${parts[0].text}` });
    const task = { controller: new AbortController(), steers: [], completion: Promise.withResolvers() };
    activeTasks.set(taskId, task);
    const status = { state: "TASK_STATE_WORKING" };
    bus.publish(AgentEvent.task(request.task ?? Task.fromJSON({ id: taskId, contextId, status })));
    try {
      publishStatus(bus, request, "WORKING");
      let answer;
      do {
        history.push(...task.steers.splice(0));
        answer = await streamAnswer(bus, request, history, task.controller.signal);
      } while (task.steers.length > 0);
      if (answer.endsWith("?")) publishStatus(bus, request, "INPUT_REQUIRED", "Please choose.");
      else publishStatus(bus, request, "COMPLETED");
    } catch (error) {
      publishStatus(bus, request, task.controller.signal.aborted ? "CANCELED" : "FAILED", error.message);
    } finally {
      activeTasks.delete(taskId);
      task.completion.resolve();
    }
  },
  async cancelTask(taskId) {
    activeTasks.get(taskId)?.controller.abort();
  },
};

const app = express();
const server = app.listen(0, "127.0.0.1", () => {
  const { port } = server.address();
  const card = {
    name: "Test agent",
    description: "Answers with a scripted model.",
    version: "1",
    supportedInterfaces: [{ url: `http://127.0.0.1:${port}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: true },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [],
  };
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  app.use((request, response, next) => (request.get("x-api-key") === "the-key" ? next() : response.sendStatus(401)));
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/rpc", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  console.log(port);
});
