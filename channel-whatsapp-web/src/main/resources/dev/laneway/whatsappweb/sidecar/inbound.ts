import {
  type BinaryNode,
  decodeMessageNode,
  proto,
  toNumber,
  unpadRandomMax16,
  type WAMessage,
  type WASocket,
} from "baileys";
import type { GatewayKeyStore } from "./key-store.ts";
import type { Gateway } from "./rpc.ts";

/** Converts `message` to JSON with enum names, and with Base64 for bytes. */
export function toJsonObject(message: proto.IMessage): object {
  const options = { longs: String, enums: String, bytes: String };
  return proto.Message.toObject(proto.Message.fromObject(message), options);
}

/**
 * Passes each received message to the gateway, possibly twice.
 *
 * Baileys sends the delivery receipt, after which WhatsApp deletes its copy, before it emits
 * `messages.upsert`. It does await decryption, so the decryption functions are wrapped to return
 * only after the gateway's commit. `messages.upsert` covers messages that bypass those functions.
 */
export function forwardMessages(socket: WASocket, keys: GatewayKeyStore, gateway: Gateway): void {
  const stanzasByCiphertext = new WeakMap<Uint8Array, BinaryNode>();

  function storeMessage({ key, pushName, messageTimestamp, message }: WAMessage) {
    return gateway.call("message.store", {
      self: { id: socket.user?.id, lid: socket.user?.lid },
      key,
      pushName,
      timestamp: toNumber(messageTimestamp),
      message: toJsonObject(message ?? {}),
    });
  }

  function decryptAndStore(ciphertext: Uint8Array, decrypt: () => Promise<Uint8Array>) {
    const stanza = stanzasByCiphertext.get(ciphertext);
    if (!stanza) return decrypt();
    return keys.deferWrites(decrypt, (plaintext) => {
      const { id = "", lid = "" } = socket.user ?? {};
      const { fullMessage } = decodeMessageNode(stanza, id, lid);
      const message = proto.Message.decode(unpadRandomMax16(plaintext));
      return storeMessage({ ...fullMessage, message });
    });
  }

  socket.ws.prependListener("CB:message", (stanza: BinaryNode) => {
    for (const { content } of Array.isArray(stanza.content) ? stanza.content : []) {
      if (content instanceof Uint8Array) stanzasByCiphertext.set(content, stanza);
    }
  });

  // Baileys identifies the repository and each `options` object by reference.
  const repository = socket.signalRepository;
  const decryptMessage = repository.decryptMessage.bind(repository);
  const decryptGroupMessage = repository.decryptGroupMessage.bind(repository);
  repository.decryptMessage = (options) =>
    decryptAndStore(options.ciphertext, () => decryptMessage(options));
  repository.decryptGroupMessage = (options) =>
    decryptAndStore(options.msg, () => decryptGroupMessage(options));

  // Both upsert types are forwarded: `append` marks a message that arrived while offline.
  // Synced history is a different event, `messaging-history.set`.
  socket.ev.on("messages.upsert", ({ messages }) => {
    for (const message of messages) void storeMessage(message);
  });

  // An edit that is encrypted with its original's secret is readable only in this event.
  socket.ev.on("messages.update", (updates) => {
    for (const { key, update } of updates) {
      const editedMessage = update.message?.editedMessage?.message;
      if (!editedMessage) continue;
      const type = proto.Message.ProtocolMessage.Type.MESSAGE_EDIT;
      void storeMessage({ key, message: { protocolMessage: { type, key, editedMessage } } });
    }
  });
}
