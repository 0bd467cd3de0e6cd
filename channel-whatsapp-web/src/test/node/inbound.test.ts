import assert from "node:assert/strict";
import { createCipheriv, hkdfSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { type TestContext, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import {
  type BinaryNode,
  BufferJSON,
  encodeWAMessage,
  generateSignalPubKey,
  initAuthCreds,
  proto,
  type WASocket,
} from "baileys";
import { openSocket } from "../../main/resources/dev/laneway/whatsappweb/sidecar/connection.ts";
import type {
  Gateway,
  MessageEvent,
  StateEntries,
} from "../../main/resources/dev/laneway/whatsappweb/sidecar/rpc.ts";

const BOT = "900000000000000@lid";
const SENDER = "900000000000001@lid";
const GROUP = "120363000000000001@g.us";

/** The gateway's side of the protocol. While `commit` is pending, it commits no message. */
class FakeGateway {
  readonly state: Record<string, string>;
  readonly firstMessage = Promise.withResolvers<MessageEvent>();
  commit = Promise.resolve();
  #earlierMessages = Promise.resolve();

  constructor(state: Record<string, string>) {
    this.state = state;
  }

  async call(method: string, params: MessageEvent & { entries: StateEntries }) {
    if (method === "message.store") {
      this.firstMessage.resolve(params);
      this.#earlierMessages = this.commit;
    }
    if (method !== "state.get") await this.#earlierMessages;
    for (const [name, value] of Object.entries(params.entries ?? {})) {
      if (value === null) delete this.state[name];
      else this.state[name] = value;
    }
    return { values: this.state };
  }

  notifyConnection() {}
}

function createState(jid: string): Record<string, string> {
  const credentials = { ...initAuthCreds(), me: { id: "15550000000@s.whatsapp.net", lid: jid } };
  return { credentials: JSON.stringify(credentials, BufferJSON.replacer) };
}

/** Opens a real Baileys socket to a loopback server that never completes the handshake. */
async function openIdleSocket(context: TestContext, gateway: FakeGateway): Promise<WASocket> {
  const server = createServer((connection) => connection.on("error", () => {}));
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const webSocketUrl = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return openSocket(gateway as unknown as Gateway, { webSocketUrl });
}

/** Returns a message stanza that a second Baileys socket has encrypted for `recipient`. */
async function encryptStanza(context: TestContext, recipient: WASocket, chat: string) {
  const { signalRepository } = await openIdleSocket(context, new FakeGateway(createState(SENDER)));
  const data = encodeWAMessage({ conversation: "hello" });
  let part: BinaryNode;
  if (chat === GROUP) {
    const encrypted = await signalRepository.encryptGroupMessage({
      group: GROUP,
      meId: SENDER,
      data,
    });
    await recipient.signalRepository.processSenderKeyDistributionMessage({
      authorJid: SENDER,
      item: {
        groupId: GROUP,
        axolotlSenderKeyDistributionMessage: encrypted.senderKeyDistributionMessage,
      },
    });
    part = { tag: "enc", attrs: { type: "skmsg" }, content: encrypted.ciphertext };
  } else {
    const { registrationId, signedIdentityKey, signedPreKey } = recipient.authState.creds;
    await signalRepository.injectE2ESession({
      jid: BOT,
      session: {
        registrationId,
        identityKey: generateSignalPubKey(signedIdentityKey.public),
        signedPreKey: {
          ...signedPreKey,
          publicKey: generateSignalPubKey(signedPreKey.keyPair.public),
        },
      },
    });
    const { type, ciphertext } = await signalRepository.encryptMessage({ jid: BOT, data });
    part = { tag: "enc", attrs: { type }, content: ciphertext };
  }
  const attrs = { id: "A1", from: chat, t: "1800000000" };
  return {
    tag: "message",
    attrs: chat === GROUP ? { ...attrs, participant: SENDER } : attrs,
    content: [part],
  };
}

for (const chat of [SENDER, GROUP]) {
  test(`forwardMessages_crashBeforeCommit_decryptsRedelivery: ${chat}`, async (context) => {
    const crashing = new FakeGateway(createState(BOT));
    const socket = await openIdleSocket(context, crashing);
    const stanza = await encryptStanza(context, socket, chat);
    const stateBeforeMessage = { ...crashing.state };
    crashing.commit = new Promise(() => {});
    // Baileys reads isOpen before it writes any stanza, such as the delivery receipt.
    const isOpen = context.mock.getter(Object.getPrototypeOf(socket.ws), "isOpen");

    socket.ws.emit("CB:message", stanza);
    const { key, message } = await crashing.firstMessage.promise;
    await setImmediate();

    assert.deepEqual([key.id, key.remoteJid, message], ["A1", chat, { conversation: "hello" }]);
    assert.deepEqual(crashing.state, stateBeforeMessage);
    assert.equal(isOpen.mock.callCount(), 0);

    const restarted = new FakeGateway({ ...crashing.state });
    (await openIdleSocket(context, restarted)).ws.emit("CB:message", stanza);
    assert.deepEqual((await restarted.firstMessage.promise).message, { conversation: "hello" });
    await setImmediate();

    assert.notDeepEqual(restarted.state, stateBeforeMessage);
    assert.notEqual(isOpen.mock.callCount(), 0);
  });
}

test("forwardMessages_encryptedEdit_forwardsPlainEdit", async (context) => {
  const secret = randomBytes(32);
  const edit = Promise.withResolvers<MessageEvent>();
  const requestedKeys: MessageEvent["key"][] = [];
  const gateway = new FakeGateway(createState(BOT));
  context.mock.method(gateway, "call", async (method: string, params: MessageEvent) => {
    if (method === "message.get") requestedKeys.push(params.key);
    if (method === "message.store" && "protocolMessage" in params.message) edit.resolve(params);
    const message = { messageContextInfo: { messageSecret: secret.toString("base64") } };
    return { values: gateway.state, message };
  });
  const socket = await openIdleSocket(context, gateway);
  const encIv = randomBytes(12);
  const editKey = hkdfSync("sha256", secret, "", `A1${SENDER}${SENDER}Message Edit`, 32);
  const cipher = createCipheriv("aes-256-gcm", Buffer.from(editKey), encIv);
  const plaintext = proto.Message.encode({
    protocolMessage: { editedMessage: { conversation: "edited" } },
  }).finish();
  const key = { remoteJid: SENDER, fromMe: false, id: "A1" };
  const secretEncryptedMessage = {
    targetMessageKey: key,
    secretEncType: proto.Message.SecretEncryptedMessage.SecretEncType.MESSAGE_EDIT,
    encIv,
    encPayload: Buffer.concat([cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]),
  };

  await socket.upsertMessage(
    { key: { ...key, id: "A2" }, message: { secretEncryptedMessage } },
    "notify",
  );
  socket.ev.flush();

  assert.partialDeepStrictEqual(await edit.promise, {
    key,
    message: {
      protocolMessage: {
        type: "MESSAGE_EDIT",
        key: { id: "A1" },
        editedMessage: { conversation: "edited" },
      },
    },
  });
  assert.partialDeepStrictEqual(requestedKeys, [key]);
});
