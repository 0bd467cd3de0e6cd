import { capitalize } from "./format.js";
import { html, nothing } from "./lit.js";

/**
 * @param {string} errorMessage the error of the last attempt
 * @param {(password: string) => void} submit
 */
export function renderSignIn(errorMessage, submit) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  const onSubmit = (event) => {
    event.preventDefault();
    submit(String(new FormData(event.target).get("password")));
  };
  return html`<main class="sign-in">
    <img src="/app/logo.svg" alt="" width="44" height="44" />
    <h1>Sign in to Laneway</h1>
    <p>
      Run <code>laneway open</code> where the gateway runs, and open the link that it prints. A
      guest needs an invitation from the operator.
    </p>
    <div role="alert">
      ${errorMessage ? html`<p class="error">${capitalize(errorMessage.replaceAll("`", ""))}.</p>` : nothing}
    </div>
    <form @submit=${onSubmit}>
      <label for="password">Or enter the gateway's token or password</label>
      <input
        id="password"
        name="password"
        type="password"
        autocomplete="current-password"
        required
      />
      <button class="button primary">Sign in</button>
    </form>
  </main>`;
}
