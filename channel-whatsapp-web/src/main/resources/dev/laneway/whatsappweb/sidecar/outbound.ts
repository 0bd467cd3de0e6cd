import {
  type AnyMessageContent,
  type BinaryNode,
  proto,
  type WAMessageKey,
  type WASocket,
} from "baileys";
import { getStatusCode } from "./connection.ts";
import { toJsonObject } from "./inbound.ts";
import { RpcError } from "./rpc.ts";

export interface SendParams {
  chat: string;
  id: string;
  /** Media is given as `{url: <path of a local file>}`. */
  content: AnyMessageContent;
  quoted?: { key: WAMessageKey; message: object };
  /** The chat's timer for disappearing messages, in seconds. */
  expiration?: number;
}

/** The error code for a send that did not start. */
export const NOT_CONNECTED = -32000;

const REQUEST_TIMEOUT = 408;
const ACKNOWLEDGEMENT_TIMEOUT_MS = 30_000;

/** Sends messages, and waits for the server's acknowledgement, which Baileys does not. */
export class MessageSender {
  readonly #socket: WASocket;
  readonly #errorCodeListeners = new Map<string, (errorCode: number) => void>();

  constructor(socket: WASocket) {
    this.#socket = socket;
    socket.ws.on("CB:ack,class:message", ({ attrs }: BinaryNode) => {
      this.#errorCodeListeners.get(attrs.id ?? "")?.(Number(attrs.error ?? 0));
    });
  }

  /** Returns the sent content. A failure has WhatsApp's or Baileys' status code, or 0. */
  async sendMessage({ chat, id, content, quoted, expiration }: SendParams): Promise<object> {
    if (!this.#socket.ws.isOpen) throw new RpcError(NOT_CONNECTED, "the connection is closed");
    const acknowledgement = Promise.withResolvers<number>();
    this.#errorCodeListeners.set(id, acknowledgement.resolve);
    let timer: NodeJS.Timeout | undefined;
    try {
      const sent = await this.#socket
        .sendMessage(chat, content, {
          messageId: id,
          quoted: quoted && { key: quoted.key, message: proto.Message.fromObject(quoted.message) },
          ephemeralExpiration: expiration,
        })
        .catch((error: Error) => {
          throw new RpcError(getStatusCode(error), error.message);
        });
      timer = setTimeout(acknowledgement.resolve, ACKNOWLEDGEMENT_TIMEOUT_MS, REQUEST_TIMEOUT);
      const errorCode = await acknowledgement.promise;
      if (errorCode !== 0) {
        throw new RpcError(errorCode, `WhatsApp did not accept the message (status ${errorCode})`);
      }
      return { message: toJsonObject(sent?.message ?? {}) };
    } finally {
      clearTimeout(timer);
      this.#errorCodeListeners.delete(id);
    }
  }
}
