import { UserError } from "./errors.js";

/** @import { Credentials } from "./credentials.js" */
/** @import { Hello } from "./protocol.js" */

const MAX_BACKOFF_MS = 3000;
const HANDSHAKE_TIMEOUT_MS = 20_000;
const INVALID_CREDENTIAL_CODE = /^AUTH_(TOKEN|PASSWORD|LINK)_/;

/** The socket closed before the response, so the request may or may not have been executed. */
export class DisconnectedError extends UserError {
  constructor() {
    super("The gateway cannot be reached.");
  }
}

/** The WebSocket to the page's origin. It reconnects until its credential is rejected. */
export class Connection {
  /** @type {"connecting" | "open" | "signed-out"} */
  state = "connecting";
  /** The error message of the last failed handshake. */
  errorMessage = "";
  /** @type {Hello | undefined} */
  hello;

  #credentials;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<string, {resolve: (payload: any) => void, reject: (error: Error) => void}>} */
  #pendingRequests = new Map();
  #events = new EventTarget();
  #lastRequestId = 0;
  #failureCount = 0;
  #timer = 0;

  /** @param {Credentials} credentials */
  constructor(credentials) {
    this.#credentials = credentials;
  }

  /**
   * Adds a listener for a gateway event, or for the connection's own `open` or `state` event.
   * @param {string} name
   * @param {(payload: any) => void} listener
   */
  on(name, listener) {
    this.#events.addEventListener(name, (event) =>
      listener(/** @type {CustomEvent} */ (event).detail),
    );
  }

  connect() {
    this.#closeSocket();
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/`);
    this.#socket = socket;
    socket.onmessage = ({ data }) => this.#handleFrame(JSON.parse(data));
    socket.onclose = () => this.#scheduleReconnect();
    this.#resetTimer(HANDSHAKE_TIMEOUT_MS, () => this.#scheduleReconnect());
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<any>}
   */
  request(method, params = {}) {
    const isOpen = this.state === "open" && this.#socket?.readyState === WebSocket.OPEN;
    return isOpen ? this.#sendRequest(method, params) : Promise.reject(new DisconnectedError());
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<any>}
   */
  #sendRequest(method, params) {
    return new Promise((resolve, reject) => {
      const id = String(++this.#lastRequestId);
      const frame = JSON.stringify({ type: "req", id, method, params });
      if (this.hello && new Blob([frame]).size > this.hello.policy.maxPayload) {
        throw new UserError("That is too large to send.");
      }
      this.#pendingRequests.set(id, { resolve, reject });
      this.#socket?.send(frame);
    });
  }

  /** @param {any} frame */
  #handleFrame(frame) {
    if (this.state === "open") this.#resetIdleTimeout();
    if (frame.event === "connect.challenge") {
      this.#authenticate();
    } else if (frame.type === "event") {
      this.#emit(frame.event, frame.payload);
    } else {
      const request = this.#pendingRequests.get(frame.id);
      this.#pendingRequests.delete(frame.id);
      if (frame.ok) request?.resolve(frame.payload);
      else request?.reject(toUserError(frame.error));
    }
  }

  async #authenticate() {
    try {
      this.hello = await this.#sendRequest("connect", {
        minProtocol: 4,
        maxProtocol: 4,
        client: { id: "laneway-web", mode: "webchat" },
        scopes: ["operator.admin"],
        caps: ["laneway.session-events"],
        auth: this.#credentials.getAuthParams(),
      });
    } catch (error) {
      if (!(error instanceof DisconnectedError))
        this.#handleRejection(/** @type {Error} */ (error));
      return;
    }
    this.#credentials.confirmAccepted(this.hello?.auth.deviceToken);
    this.#failureCount = 0;
    this.errorMessage = "";
    this.#resetIdleTimeout();
    this.#setState("open");
    this.#emit("open");
  }

  /** @param {Error} error */
  #handleRejection({ cause, message }) {
    this.errorMessage = cause === "AUTH_TOKEN_MISSING" ? "" : message.replace("unauthorized: ", "");
    if (!INVALID_CREDENTIAL_CODE.test(String(cause))) {
      this.#scheduleReconnect();
    } else if (this.#credentials.discardRejected()) {
      this.connect();
    } else {
      this.#closeSocket();
      this.#setState("signed-out");
    }
  }

  /**
   * A network failure may not close the socket, so 2.5 tick intervals without a frame count as a
   * disconnect.
   */
  #resetIdleTimeout() {
    this.#resetTimer(2.5 * (this.hello?.policy.tickIntervalMs ?? HANDSHAKE_TIMEOUT_MS), () =>
      this.#scheduleReconnect(),
    );
  }

  #scheduleReconnect() {
    this.#closeSocket();
    this.#setState("connecting");
    const backoffMs = Math.min(100 * 2 ** this.#failureCount++, MAX_BACKOFF_MS);
    this.#resetTimer(backoffMs * (0.5 + Math.random() / 2), () => this.connect());
  }

  #closeSocket() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    for (const { reject } of this.#pendingRequests.values()) reject(new DisconnectedError());
    this.#pendingRequests.clear();
  }

  /**
   * @param {number} delayMs
   * @param {() => void} action
   */
  #resetTimer(delayMs, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delayMs);
  }

  /** @param {Connection["state"]} state */
  #setState(state) {
    this.state = state;
    this.#emit("state");
  }

  /**
   * @param {string} name
   * @param {unknown} [detail]
   */
  #emit(name, detail) {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

/**
 * Replaces the messages that refer to parameters and scopes, which are meant for developers.
 * @param {{code: string, message: string, details?: {code: string}}} error
 */
function toUserError({ code, message, details }) {
  if (code === "FORBIDDEN" && !details?.code)
    return new UserError("You do not have access to this.");
  return /^params\b/.test(message)
    ? new UserError("The gateway did not understand the request. Reload the page and try again.")
    : new UserError(message, { cause: details?.code });
}
