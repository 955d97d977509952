// Drafts: the visitor's scenarios, stored in their browser.
//
// Each tab keeps its current draft in sessionStorage, for a reload. An edited draft is also saved in localStorage,
// where every tab lists it. Text is never overwritten by unrelated text: opening another scenario starts a new draft,
// and so does replacing most of the manifest, or editing a draft that another tab has saved in the meantime.

/** @typedef {{manifest: string, title?: string}} Scenario The data of a scenario file. Only Python reads the rest. */

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} [version] changes whenever a different scenario is saved under this id
 * @property {string} name the workflow's name, shown if the scenario has no title
 * @property {number} time
 * @property {boolean} edited
 * @property {Scenario} scenario
 */

const TAB_KEY = "retry-playground:current";
const KEY_PREFIX = "retry-playground:draft:";
const MAX_DRAFTS = 30;

const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;

/**
 * Run a storage operation, and return null if it fails. Storage may be forbidden, full, or hold invalid JSON.
 * @template T
 * @param {() => T} operation
 */
function orNull(operation) {
  try {
    return operation();
  } catch {
    return null;
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} key
 * @returns {Draft | null}
 */
function read(storage, key) {
  const draft = orNull(() => JSON.parse(globalThis[storage].getItem(key) ?? "null"));
  return draft?.scenario ? draft : null;
}

/**
 * Returns whether the browser stored it.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} key
 * @param {Draft} draft
 */
const write = (storage, key, draft) => orNull(() => globalThis[storage].setItem(key, JSON.stringify(draft))) !== null;

/** The draft that this tab showed before it was reloaded. */
export const ofThisTab = () => read("sessionStorage", TAB_KEY);

/** The saved drafts, newest first. */
export const all = () =>
  (orNull(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(KEY_PREFIX))
    .flatMap((key) => read("localStorage", key) ?? [])
    .sort((a, b) => b.time - a.time);

/** @param {string} id */
export const remove = (id) => orNull(() => localStorage.removeItem(KEY_PREFIX + id));

/**
 * Create an unedited draft, and delete the oldest saved ones beyond the limit.
 * @param {Scenario} scenario
 * @param {Draft | null} [continued] an earlier draft whose id the new one takes over
 * @returns {Draft}
 */
export function create(scenario, continued) {
  for (const draft of all().slice(MAX_DRAFTS)) remove(draft.id);
  const id = continued?.id ?? newId();
  return { id, version: continued?.version, name: "", time: Date.now(), edited: false, scenario };
}

/**
 * The draft after an edit of its manifest. Replacing or deleting most of the text starts a new draft.
 * @param {Draft} draft
 * @param {string} manifest
 * @param {boolean} replacedAll
 * @returns {Draft}
 */
export function withManifest(draft, manifest, replacedAll) {
  const isMostlyGone = replacedAll || manifest.length < draft.scenario.manifest.length / 2 - 40;
  return {
    ...(isMostlyGone ? create(draft.scenario) : draft),
    edited: true,
    scenario: { ...draft.scenario, manifest },
  };
}

/**
 * Store the draft as this tab's, and save it too if it is edited and not blank. Returns whether the browser stored it.
 * @param {Draft} draft
 */
export function store(draft) {
  draft.time = Date.now();
  const saved = draft.edited && draft.scenario.manifest.trim() ? save(draft) : true;
  return write("sessionStorage", TAB_KEY, draft) && saved;
}

/**
 * Add the draft to the list that all tabs share, updating its `id` and `version`. Returns whether the browser stored it.
 * @param {Draft} draft
 */
export function save(draft) {
  const existing = read("localStorage", KEY_PREFIX + draft.id);
  const isUnchanged = JSON.stringify(existing?.scenario) === JSON.stringify(draft.scenario);
  if (existing && !isUnchanged && existing.version !== draft.version) draft.id = newId();
  const version = isUnchanged ? existing?.version : newId();
  const saved = write("localStorage", KEY_PREFIX + draft.id, { ...draft, version });
  if (saved) draft.version = version;
  return saved;
}
