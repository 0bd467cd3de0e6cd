import { loadValue, saveValue } from "../tab-storage.js";

/** @import { Upload } from "../protocol.js" */
/** @typedef {{upload: Upload, size: number}} DraftFile */

/** The unsent text and files of one session. They survive a reload of the tab. */
export class MessageDraft {
  text;
  /** @type {DraftFile[]} */
  files;
  /** False if the files exceed the storage quota, so a reload would lose them. */
  isStored = true;

  #storageKey;

  /** @param {string} storageKey */
  constructor(storageKey) {
    this.#storageKey = storageKey;
    this.text = loadValue(`${storageKey}.text`, "");
    this.files = loadValue(`${storageKey}.files`, []);
  }

  /** @param {string} text */
  setText(text) {
    this.text = text;
    if (saveValue(`${this.#storageKey}.text`, text || undefined)) return;
    // The text takes precedence over the files.
    saveValue(`${this.#storageKey}.files`, undefined);
    saveValue(`${this.#storageKey}.text`, text);
    this.isStored = false;
  }

  /** @param {DraftFile[]} files */
  setFiles(files) {
    this.files = files;
    this.isStored = saveValue(`${this.#storageKey}.files`, files.length ? files : undefined);
  }
}

/** The drafts of all sessions. */
export class Drafts {
  #identity;
  /** @type {Map<string, MessageDraft>} */
  #draftsBySession = new Map();

  /** @param {string} identity */
  constructor(identity) {
    this.#identity = identity;
    addEventListener("beforeunload", (event) => {
      if ([...this.#draftsBySession.values()].some((draft) => !draft.isStored))
        event.preventDefault();
    });
  }

  /** @param {string} sessionKey */
  getDraft(sessionKey) {
    const draft =
      this.#draftsBySession.get(sessionKey) ??
      new MessageDraft(`draft.${this.#identity}.${sessionKey}`);
    this.#draftsBySession.set(sessionKey, draft);
    return draft;
  }
}
