import { AsyncLocalStorage } from "node:async_hooks";
import {
  type AuthenticationCreds,
  BufferJSON,
  initAuthCreds,
  proto,
  type SignalDataSet,
  type SignalDataTypeMap,
  type SignalKeyStore,
} from "baileys";
import type { Gateway, StateEntries } from "./rpc.ts";

const CREDENTIALS_NAME = "credentials";

/** Stores Baileys' credentials and keys in the gateway, as `credentials` and `<type>/<id>`. */
export class GatewayKeyStore implements SignalKeyStore {
  readonly #gateway: Gateway;
  /** The values that were set but are not committed yet. */
  readonly #uncommitted = new Map<string, string | null>();
  readonly #deferral = new AsyncLocalStorage<{ names: string[]; active: boolean }>();

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  async loadCredentials(): Promise<AuthenticationCreds> {
    const { values } = await this.#gateway.call("state.get", { names: [CREDENTIALS_NAME] });
    const json = values[CREDENTIALS_NAME];
    return json ? JSON.parse(json, BufferJSON.reviver) : initAuthCreds();
  }

  async saveCredentials(credentials: AuthenticationCreds): Promise<void> {
    const entries = { [CREDENTIALS_NAME]: JSON.stringify(credentials, BufferJSON.replacer) };
    await this.#gateway.call("state.set", { entries });
  }

  async get<T extends keyof SignalDataTypeMap>(type: T, ids: string[]) {
    const names = ids.map((id) => `${type}/${id}`);
    const uncommitted = this.#readUncommitted(names);
    const { values } = await this.#gateway.call("state.get", { names });
    const records: Record<string, SignalDataTypeMap[T]> = {};
    for (const id of ids) {
      const name = `${type}/${id}`;
      const json = name in uncommitted ? uncommitted[name] : values[name];
      if (json) {
        const record = JSON.parse(json, BufferJSON.reviver);
        records[id] =
          type === "app-state-sync-key"
            ? proto.Message.AppStateSyncKeyData.fromObject(record)
            : record;
      }
    }
    return records;
  }

  async set(data: SignalDataSet): Promise<void> {
    const names: string[] = [];
    for (const [type, records] of Object.entries(data)) {
      for (const [id, record] of Object.entries(records)) {
        const name = `${type}/${id}`;
        names.push(name);
        this.#uncommitted.set(name, record ? JSON.stringify(record, BufferJSON.replacer) : null);
      }
    }
    const deferral = this.#deferral.getStore();
    if (deferral?.active) deferral.names.push(...names);
    else await this.#commitValues(names);
  }

  /**
   * Runs `decrypt`, passes its result to `storeResult`, and only then sends the keys that it set.
   * A message key decrypts once, so its use must not be committed before the message is.
   */
  async deferWrites<T>(
    decrypt: () => Promise<T>,
    storeResult: (result: T) => Promise<unknown>,
  ): Promise<T> {
    const deferral = { names: [], active: true };
    let stored: Promise<unknown> | undefined;
    try {
      const result = await this.#deferral.run(deferral, decrypt);
      stored = storeResult(result);
      return result;
    } finally {
      deferral.active = false;
      await Promise.all([stored, this.#commitValues(deferral.names)]);
    }
  }

  #readUncommitted(names: string[]): StateEntries {
    const entries: StateEntries = {};
    for (const name of names) {
      const value = this.#uncommitted.get(name);
      if (value !== undefined) entries[name] = value;
    }
    return entries;
  }

  async #commitValues(names: string[]): Promise<void> {
    if (names.length === 0) return;
    const entries = this.#readUncommitted(names);
    await this.#gateway.call("state.set", { entries });
    for (const [name, value] of Object.entries(entries)) {
      if (this.#uncommitted.get(name) === value) this.#uncommitted.delete(name);
    }
  }
}
