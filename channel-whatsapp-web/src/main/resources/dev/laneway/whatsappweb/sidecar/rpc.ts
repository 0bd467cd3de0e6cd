import type { Readable, Writable } from "node:stream";
import type { WAMessageKey } from "baileys";

/** Stored values by name. Null removes a value. */
export type StateEntries = Record<string, string | null>;

/** A received message, with its protobuf content as JSON. */
export interface MessageEvent {
  self: { id?: string; lid?: string };
  key: WAMessageKey;
  pushName?: string | null;
  timestamp: number;
  message: object;
}

/** The methods that the gateway serves. Each write responds after its commit. */
export interface GatewayMethods {
  "state.get": (params: { names: string[] }) => { values: Record<string, string> };
  /** Commits after every message of an earlier `message.store`. */
  "state.set": (params: { entries: StateEntries }) => object;
  "message.store": (params: MessageEvent) => object;
  "message.get": (params: { key: WAMessageKey }) => { message?: object };
}

/** The notification of a change of the WhatsApp connection. */
export type ConnectionEvent =
  | { state: "qr"; qr: string }
  | { state: "paired" }
  | { state: "open"; self?: string }
  | { state: "closed"; statusCode: number; reason: string };

export interface Gateway {
  call<M extends keyof GatewayMethods>(
    method: M,
    params: Parameters<GatewayMethods[M]>[0],
  ): Promise<ReturnType<GatewayMethods[M]>>;
  notifyConnection(event: ConnectionEvent): void;
}

export type Handlers = Record<string, (params: never) => Promise<object>>;

/** An error whose `code` is sent as the JSON-RPC error code. */
export class RpcError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

interface Frame {
  id?: string | number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

const METHOD_NOT_FOUND = -32601;
const INTERNAL_ERROR = -32603;

/** The gateway terminates a child process that has 1,024 unread lines. */
const MAX_REQUESTS_IN_FLIGHT = 256;

/** JSON-RPC 2.0 in both directions, one JSON object per line. Requests are sent in call order. */
export class RpcPeer implements Gateway {
  readonly #output: Writable;
  readonly #responses = new Map<Frame["id"], PromiseWithResolvers<unknown>>();
  readonly #unsentRequests: Frame[] = [];
  #lastId = 0;

  constructor(output: Writable) {
    this.#output = output;
  }

  call<M extends keyof GatewayMethods>(method: M, params: Parameters<GatewayMethods[M]>[0]) {
    const id = ++this.#lastId;
    const response = Promise.withResolvers<unknown>();
    this.#responses.set(id, response);
    if (this.#responses.size > MAX_REQUESTS_IN_FLIGHT) {
      this.#unsentRequests.push({ id, method, params });
    } else {
      this.#writeFrame({ id, method, params });
    }
    return response.promise as Promise<ReturnType<GatewayMethods[M]>>;
  }

  notifyConnection(event: ConnectionEvent): void {
    this.#writeFrame({ method: "connection", params: event });
  }

  /** Dispatches the frames of `input` until it ends. */
  async serveRequests(input: Readable, handlers: Handlers): Promise<void> {
    // readline also splits at U+2028 and U+2029, which the gateway's JSON does not escape.
    let partialLine = "";
    for await (const chunk of input.setEncoding("utf8")) {
      const lines = (partialLine + chunk).split("\n");
      partialLine = lines.pop() ?? "";
      for (const line of lines) {
        const frame: Frame = JSON.parse(line);
        if (frame.method === undefined) {
          this.#settleResponse(frame);
        } else {
          void this.#handleRequest(frame, handlers[frame.method]);
        }
      }
    }
  }

  #settleResponse({ id, result, error }: Frame): void {
    const response = this.#responses.get(id);
    if (this.#responses.delete(id)) {
      const nextRequest = this.#unsentRequests.shift();
      if (nextRequest) this.#writeFrame(nextRequest);
    }
    if (error) response?.reject(new RpcError(error.code, error.message));
    else response?.resolve(result);
  }

  async #handleRequest({ id, method, params }: Frame, handler?: Handlers[string]): Promise<void> {
    try {
      if (!handler) throw new RpcError(METHOD_NOT_FOUND, `unknown method ${method}`);
      this.#writeFrame({ id, result: await handler(params as never) });
    } catch (error) {
      const code = error instanceof RpcError ? error.code : INTERNAL_ERROR;
      const message = error instanceof Error ? error.message : String(error);
      this.#writeFrame({ id, error: { code, message } });
    }
  }

  #writeFrame(frame: Frame): void {
    this.#output.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
  }
}
