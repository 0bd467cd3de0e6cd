import { globalAgent } from "node:https";
import makeWASocket, {
  type GroupMetadata,
  makeCacheableSignalKeyStore,
  proto,
  type SocketConfig,
  type WASocket,
} from "baileys";
import { forwardMessages } from "./inbound.ts";
import { GatewayKeyStore } from "./key-store.ts";
import type { Gateway } from "./rpc.ts";

export interface ConnectParams {
  /** Replaces WhatsApp's server and its upload host, in tests. */
  webSocketUrl?: string;
}

/** Logs only the text of warnings and errors, because their context can contain keys. */
const logger: SocketConfig["logger"] = {
  level: "warn",
  child: () => logger,
  trace() {},
  debug() {},
  info() {},
  warn: writeLogLine,
  error: writeLogLine,
};

function writeLogLine(context: unknown, text?: string): void {
  process.stderr.write(`${text ?? (typeof context === "string" ? context : "Baileys error")}\n`);
}

/** Returns the HTTP-style status code of a Baileys error, or 0 if it has none. */
export function getStatusCode(error: unknown): number {
  return (error as { output?: { statusCode?: number } } | undefined)?.output?.statusCode ?? 0;
}

/** Opens one connection. The gateway starts a new process for the next one. */
export async function openSocket(
  gateway: Gateway,
  { webSocketUrl }: ConnectParams,
): Promise<WASocket> {
  const keys = new GatewayKeyStore(gateway);
  const credentials = await keys.loadCredentials();
  const groups = new Map<string, GroupMetadata>();
  const socket: WASocket = makeWASocket({
    auth: { creds: credentials, keys: makeCacheableSignalKeyStore(keys, logger) },
    logger,
    // The ws package applies the proxy variables only through an explicit agent.
    agent: webSocketUrl?.startsWith("ws:") ? undefined : globalAgent,
    ...(webSocketUrl && {
      waWebSocketUrl: webSocketUrl,
      customUploadHosts: [
        { hostname: new URL(webSocketUrl).host, maxContentLengthBytes: Number.MAX_SAFE_INTEGER },
      ],
    }),
    emitOwnEvents: false,
    markOnlineOnConnect: false,
    syncFullHistory: false,
    persistAllMessageSecrets: false,
    async getMessage(key) {
      const { message } = await gateway.call("message.get", { key });
      return message && proto.Message.fromObject(message);
    },
    async cachedGroupMetadata(jid) {
      const metadata = groups.get(jid) ?? (await socket.groupMetadata(jid));
      groups.set(jid, metadata);
      return metadata;
    },
  });

  forwardMessages(socket, keys, gateway);
  socket.ev.on("group-participants.update", ({ id }) => groups.delete(id));
  socket.ev.on("groups.update", (updates) => {
    for (const { id } of updates) groups.delete(id ?? "");
  });
  socket.ev.on("creds.update", (update) => {
    void keys.saveCredentials(Object.assign(credentials, update));
  });
  socket.ev.on("connection.update", ({ connection, qr, isNewLogin, lastDisconnect }) => {
    if (qr) gateway.notifyConnection({ state: "qr", qr });
    if (isNewLogin) gateway.notifyConnection({ state: "paired" });
    if (connection === "open") gateway.notifyConnection({ state: "open", self: socket.user?.id });
    if (connection === "close") {
      socket.ev.flush();
      const error = lastDisconnect?.error;
      const reason = error?.message ?? "Connection Closed";
      gateway.notifyConnection({ state: "closed", statusCode: getStatusCode(error), reason });
    }
  });
  return socket;
}
