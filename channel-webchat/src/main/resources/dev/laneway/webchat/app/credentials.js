const LOGIN_STORAGE_KEY = "laneway.login";
const INVITATION_STORAGE_KEY = "laneway.invitation";

/**
 * This browser's credentials. A tab opened from an invitation keeps the guest identity, even in the
 * operator's browser.
 */
export class Credentials {
  /** @type {{code: string} | {password: string, remember: true} | undefined} */
  #singleUseAuth;

  /**
   * Removes a login code or invitation secret from the URL fragment. Returns true if there was one.
   */
  consumeUrlSecret() {
    const [, kind, secret] = /^#(code|invite)=([\w-]+)/.exec(location.hash) ?? [];
    if (!secret) return false;
    history.replaceState(null, "", "/");
    if (kind === "code") {
      sessionStorage.removeItem(INVITATION_STORAGE_KEY);
      this.#singleUseAuth = { code: secret };
    } else {
      sessionStorage.setItem(INVITATION_STORAGE_KEY, secret);
      localStorage.setItem(INVITATION_STORAGE_KEY, secret);
    }
    return true;
  }

  /** @param {string} password */
  setPassword(password) {
    this.#singleUseAuth = { password, remember: true };
  }

  /** Returns the `auth` parameter for the next handshake. */
  getAuthParams() {
    return this.#singleUseAuth ?? { token: this.#readStoredToken() };
  }

  /** @param {string | undefined} newToken */
  confirmAccepted(newToken) {
    this.#singleUseAuth = undefined;
    if (newToken) localStorage.setItem(LOGIN_STORAGE_KEY, newToken);
  }

  /** Discards the rejected credential. Returns true if another one is available. */
  discardRejected() {
    if (this.#singleUseAuth) {
      this.#singleUseAuth = undefined;
      return this.#readStoredToken() !== undefined;
    }
    const token = this.#readStoredToken();
    for (const storage of [sessionStorage, localStorage]) {
      for (const key of [LOGIN_STORAGE_KEY, INVITATION_STORAGE_KEY]) {
        if (storage.getItem(key) === token) storage.removeItem(key);
      }
    }
    return false;
  }

  #readStoredToken() {
    return (
      sessionStorage.getItem(INVITATION_STORAGE_KEY) ??
      localStorage.getItem(LOGIN_STORAGE_KEY) ??
      localStorage.getItem(INVITATION_STORAGE_KEY) ??
      undefined
    );
  }
}
