import { capitalize } from "./format.js";

/** An error whose message is written for the user. */
export class UserError extends Error {}

/**
 * Returns the sentence to show for `error`. An unexpected error is logged, because its message
 * means nothing to the user.
 * @param {unknown} error
 */
export function describeError(error) {
  if (!(error instanceof UserError)) {
    console.error(error);
    return "Something went wrong. Reload the page and try again.";
  }
  return toSentence(error.message.replaceAll("`", ""));
}

/** @param {string} text */
const toSentence = (text) => capitalize(text) + (/[.!?]$/.test(text) ? "" : ".");
