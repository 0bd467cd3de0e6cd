import { Console } from "node:console";
import type { WAPresence, WASocket } from "baileys";
import { type ConnectParams, openSocket } from "./connection.ts";
import { MessageSender, NOT_CONNECTED, type SendParams } from "./outbound.ts";
import { RpcError, RpcPeer } from "./rpc.ts";

// Standard output is reserved for JSON-RPC.
globalThis.console = new Console(process.stderr);

const gateway = new RpcPeer(process.stdout);
let connection: { socket: WASocket; sender: MessageSender } | undefined;

function getConnection() {
  if (!connection) throw new RpcError(NOT_CONNECTED, "connect has not been called");
  return connection;
}

await gateway.serveRequests(process.stdin, {
  async connect(params: ConnectParams) {
    const socket = await openSocket(gateway, params);
    connection = { socket, sender: new MessageSender(socket) };
    return {};
  },
  async ping() {
    return {};
  },
  async requestPairingCode({ phoneNumber }: { phoneNumber: string }) {
    return { code: await getConnection().socket.requestPairingCode(phoneNumber) };
  },
  async sendMessage(params: SendParams) {
    return getConnection().sender.sendMessage(params);
  },
  async sendPresence({ chat, presence }: { chat: string; presence: WAPresence }) {
    await getConnection().socket.sendPresenceUpdate(presence, chat);
    return {};
  },
});
process.exit(0);
