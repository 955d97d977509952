// The browser's half of keeping the editor, the drafts and Python's history in step. It does not use the DOM.
// Python's half is playground/app/state/editor_sync.py.
//
// The editor's text belongs to the browser, and the rest of the scenario to Python. Python names each draft by a key,
// so a late reply can only ever be stored in the draft that it is about.

import * as drafts from "./drafts.js";

/** @typedef {import("./drafts.js").Draft} Draft */

/**
 * @typedef {object} StepMessage Python's history has moved to a step.
 * @property {string} key the draft that the step belongs to
 * @property {import("./drafts.js").Scenario} settings the scenario, with an empty text for `file`
 * @property {string | null} file the one in the editor: a key of the scenario's `files`, or null for the manifest
 * @property {string} [text] that file's text, if the editor must show another
 * @property {boolean} [opened] whether that text is of another scenario
 * @property {number} revision of the editor's text
 * @property {number} edits how many edits Python had received
 * @property {boolean} linked whether the scenario is what the link in the address bar holds
 * @property {string} [merged] a temporary draft that this one makes redundant
 */

/**
 * @typedef {object} Page
 * @property {(message: string) => void} transmit sends a message to Python
 * @property {(text: string, file: string | null, opened: boolean) => void} showText puts a text in the editor
 * @property {(draft: Draft, isStored: boolean) => void} onLeave an edited draft has given way to another scenario
 * @property {() => void} onChange the scenario has changed
 */

export class Sync {
  /** @type {Draft | null} The draft that the page shows. */
  current = null;
  /** Whether that is what the link in the address bar holds. */
  linked = false;
  /** @type {Set<Draft>} Edited drafts that the browser has refused to store. They last until the page is closed. */
  unstored = new Set();
  /** The number of the last message that was sent, and of the last one that Python has handled. */
  sent = 0;
  acknowledged = 0;

  #page;
  /** @type {Map<string, Draft>} */
  #drafts = new Map();
  /** @type {string | null} */
  #file = null;
  #revision = 0;
  #edits = 0;
  #editsAtNewDraft = 0;
  #lastMessage = "";

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /** Whether Python has handled every message. */
  get isIdle() {
    return this.acknowledged === this.sent;
  }

  /**
   * Send an action. With `once`, a repeat of the last one is ignored until Python has answered that.
   * @param {string} view
   * @param {string} action
   */
  send(view, action, args = {}, { once = false } = {}) {
    const message = JSON.stringify({ view, action, args });
    if (once && message === this.#lastMessage && !this.isIdle) return;
    this.#lastMessage = message;
    this.#page.transmit(JSON.stringify({ view, action, args, number: ++this.sent }));
  }

  /** @param {string} link the fragment of the address, or "" */
  start(link) {
    const [own, latest] = [drafts.ofThisTab(), drafts.all()[0]];
    if (own) this.#drafts.set("own", own);
    if (latest) this.#drafts.set("latest", latest);
    this.send("session", "start", { link, own: own?.scenario ?? null, latest: latest?.scenario ?? null });
  }

  /**
   * Store and report an edit. Replacing or deleting most of the text starts a new draft, which leaves the old one whole.
   * @param {string} text
   * @param {{pasted: boolean, typing: boolean}} kind `pasted` if all of the text was replaced
   */
  edit(text, { pasted, typing }) {
    if (!this.current) return;
    const { scenario } = this.current;
    let key = "";
    this.#edits++;
    if ((pasted && this.#file === null) || drafts.isMostlyDeleted(drafts.textOf(scenario, this.#file), text)) {
      this.current = drafts.create(scenario);
      this.#editsAtNewDraft = this.#edits;
      key = this.#register(this.current);
    }
    this.send("session", "edit", { text, revision: this.#revision, typing, pasted, draft: key });
    this.linked = false;
    this.current.edited = true;
    this.#update(this.current, drafts.withText(scenario, this.#file, text));
    this.#page.onChange();
  }

  /** @param {{ack: number, steps: StepMessage[]}} update */
  receive({ ack, steps }) {
    this.acknowledged = ack;
    if (steps.filter((step) => this.#apply(step)).length) this.#page.onChange();
  }

  /** The drafts to list: those that could not be stored, and then the stored ones, newest first. */
  list() {
    const unstored = [...this.unstored];
    return [...unstored, ...drafts.all().filter((stored) => !unstored.some(({ id }) => id === stored.id))];
  }

  /**
   * Open a draft, or what a newcomer sees if there is no such draft.
   * @param {string} id
   */
  restore(id) {
    if (id === this.current?.id && this.isIdle) return;
    const listed = this.list().find((draft) => draft.id === id);
    const known = [...this.#drafts.values()].find(
      (draft) => draft.id === id && (!listed || draft.version === listed.version),
    );
    const draft = known ?? listed;
    if (draft) this.send("session", "restore", { scenario: draft.scenario, key: this.#register(draft) });
    else this.send("session", "home");
  }

  /**
   * Delete a draft from storage, and use the room for those that did not fit.
   * @param {Draft} draft
   * @returns {() => boolean} undoes it, and returns whether the browser stored the draft again
   */
  discard(draft) {
    const known = [...this.#drafts.values()].filter(({ id }) => id === draft.id);
    const copy = { ...draft };
    this.#forget(draft);
    for (const each of known) this.#forget(each);
    for (const each of [...this.unstored]) this.#store(each);
    return () => {
      const restored = known.find((each) => !each.edited && drafts.isSame(each.scenario, copy.scenario)) ?? copy;
      restored.edited = true;
      return this.#store(restored);
    };
  }

  /**
   * Label a draft with its workflow's name.
   * @param {string} key
   * @param {string} name
   */
  name(key, name) {
    const draft = this.#drafts.get(key);
    if (!draft || draft.name === name) return;
    draft.name = name;
    this.#store(draft);
  }

  /**
   * Returns whether the page now shows the step. It does not if an edit has overtaken it.
   * @param {StepMessage} step
   */
  #apply({ key, settings, file, text, opened = false, revision, edits, linked, merged }) {
    const previous = this.current;
    const known = this.#drafts.get(key);
    if (text === undefined ? revision !== this.#revision : edits < this.#edits) return false;
    if (edits < this.#editsAtNewDraft) {
      if (known) this.#update(known, drafts.withText(settings, file, drafts.textOf(known.scenario, file)));
      return false;
    }
    const scenario = drafts.withText(settings, file, text ?? drafts.textOf(previous?.scenario ?? settings, file));
    const draft = known ?? drafts.create(scenario);
    this.#drafts.set(key, draft);
    this.current = draft;
    this.linked = linked;
    this.#file = file;
    this.#revision = revision;
    if (text !== undefined) this.#page.showText(text, file, opened);
    // The temporary draft goes first, to make room. If its text then fits nowhere, the page says so.
    if (merged && previous && previous !== draft && previous === this.#drafts.get(merged) && text === undefined) {
      this.#forget(previous);
    }
    this.#update(draft, scenario);
    if (opened && previous && previous !== draft && drafts.isWorthSaving(previous)) {
      this.#page.onLeave(previous, this.#store(previous));
    }
    return true;
  }

  /** @param {Draft} draft */
  #register(draft) {
    const key = `browser-${this.#drafts.size}`;
    this.#drafts.set(key, draft);
    return key;
  }

  /**
   * @param {Draft} draft
   * @param {import("./drafts.js").Scenario} scenario
   */
  #update(draft, scenario) {
    if (!drafts.isSame(draft.scenario, scenario)) Object.assign(draft, { scenario, edited: true, time: Date.now() });
    this.#store(draft);
  }

  /**
   * Returns whether the draft is safe: either stored, or not worth storing.
   * @param {Draft} draft
   */
  #store(draft) {
    const isSafe = !drafts.isWorthSaving(draft) || drafts.save(draft);
    if (isSafe) this.unstored.delete(draft);
    else this.unstored.add(draft);
    if (draft === this.current) drafts.keepForThisTab(draft);
    return isSafe;
  }

  /** @param {Draft} draft */
  #forget(draft) {
    drafts.remove(draft.id);
    draft.edited = false;
    this.#store(draft);
  }
}
