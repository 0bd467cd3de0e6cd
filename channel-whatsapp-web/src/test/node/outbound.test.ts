import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import type { WASocket } from "baileys";
import { MessageSender } from "../../main/resources/dev/laneway/whatsappweb/sidecar/outbound.ts";
import { RpcPeer } from "../../main/resources/dev/laneway/whatsappweb/sidecar/rpc.ts";

test("sendMessage_errorOrMissingAcknowledgement_failsWithStatusCode", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const ws = Object.assign(new EventEmitter(), { isOpen: true });
  const sender = new MessageSender({ ws, sendMessage: async () => ({}) } as unknown as WASocket);
  const sendText = (id: string) => sender.sendMessage({ chat: "1@lid", id, content: { text: id } });

  const rejected = sendText("A");
  const unacknowledged = sendText("B");
  ws.emit("CB:ack,class:message", { attrs: { id: "A", error: "463" } });

  await assert.rejects(rejected, { code: 463 });
  context.mock.timers.tick(30_000);
  await assert.rejects(unacknowledged, { code: 408 });
});

test("call_manyRequests_sendsAtMost256AndKeepsOrder", async () => {
  const input = new PassThrough();
  const output = new PassThrough({ encoding: "utf8", highWaterMark: 1 << 20 });
  const peer = new RpcPeer(output);
  let written = "";
  output.on("data", (chunk) => {
    written += chunk;
  });
  void peer.serveRequests(input, {});

  const calls = Array.from({ length: 300 }, () => peer.call("state.get", { names: [] }));
  input.write('{"id":1,"result":{"values":{"a":"line\u2028separator"}}}\n');

  assert.deepEqual(await calls[0], { values: { a: "line\u2028separator" } });
  await setImmediate();
  assert.deepEqual(
    written
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
    Array.from({ length: 257 }, (_, index) => index + 1),
  );
});
