const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dateFormat = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/**
 * Formats `epochMs` as a time if it is today, otherwise as a date.
 * @param {number} epochMs
 */
export const formatTime = (epochMs) =>
  (new Date(epochMs).toDateString() === new Date().toDateString() ? timeFormat : dateFormat).format(
    epochMs,
  );

/** @param {number} epochMs */
export const formatDateTime = (epochMs) => new Date(epochMs).toLocaleString();

/** @param {number} ms */
export function formatDuration(ms) {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toPrecision(2))} s`;
  if (ms < 3_600_000) return `${Math.round(ms / 60_000)} min`;
  return ms < 172_800_000
    ? `${Math.round(ms / 3_600_000)} h`
    : `${Math.round(ms / 86_400_000)} days`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20
    ? `${Math.round(bytes / 1024)} KB`
    : `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
}

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Generates a 128-bit id. `crypto.randomUUID` is unavailable over plain HTTP on a LAN. */
export const generateId = () =>
  Array.from(crypto.getRandomValues(new BigUint64Array(2)), (part) => part.toString(36)).join("");

/** @param {string} sessionKey */
export const toChatUrl = (sessionKey) =>
  `#/chat/${encodeURIComponent(sessionKey).replaceAll("%3A", ":")}`;

/** @param {string} sessionKey */
export const shortenKey = (sessionKey) => sessionKey.replace(/^agent:main:/, "");

/**
 * Quotes the beginning of `text`, to name it in a question or confirmation.
 * @param {string} text
 */
export function quoteText(text) {
  const characters = [...text];
  return `“${characters.length > 60 ? `${characters.slice(0, 59).join("")}…` : text}”`;
}
