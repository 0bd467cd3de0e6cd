/** @import { Connection } from "../connection.js" */
/** @import { Display } from "../display.js" */
/** @import { Message } from "../protocol.js" */
/** @typedef {"pending" | "undeliverable" | "sent"} DeliveryState */

const POLL_INTERVAL_MS = 2000;
const MAX_REQUEST_SIZE = 200;

export const DELIVERY_LABELS = { pending: "not sent yet", undeliverable: "not delivered" };

/** Polls whether the answers in another channel's session have reached their platform. */
export class Deliveries {
  #connection;
  #display;
  #listMessages;
  /** @type {Map<number, DeliveryState>} by message number */
  #states = new Map();
  #timer = 0;

  /**
   * @param {Connection} connection
   * @param {Display} display
   * @param {() => Message[]} listMessages returns the visible messages
   */
  constructor(connection, display, listMessages) {
    this.#connection = connection;
    this.#display = display;
    this.#listMessages = listMessages;
  }

  /** @param {Message} message */
  getState({ number }) {
    return this.#states.get(number);
  }

  /** Polls until every visible answer is sent. */
  async poll() {
    clearTimeout(this.#timer);
    const numbers = this.#listMessages()
      .filter(
        ({ channel, outcome, number }) =>
          channel !== "webchat" &&
          ["answered", "summarized", "handled"].includes(outcome ?? "") &&
          this.#states.get(number) !== "sent",
      )
      .map(({ number }) => number)
      .slice(-MAX_REQUEST_SIZE);
    if (!numbers.length || this.#connection.hello?.identity.guest) return;
    this.#timer = setTimeout(() => this.poll(), POLL_INTERVAL_MS);
    const fetchStates = async () => {
      const { messages } = await this.#connection.request("messages.delivery", { numbers });
      for (const number of numbers) this.#states.set(number, "sent");
      for (const { number, delivery } of messages) this.#states.set(number, delivery);
    };
    await this.#display.runRefresh(fetchStates());
  }
}
