// Drafts: the visitor's scenarios, stored in their browser.
//
// Each tab keeps its current draft in sessionStorage, for a reload. An edited draft is also saved in localStorage,
// where every tab lists it. Only the visitor deletes a draft: if storage is full, saving fails and the page says so.
// A draft that another tab has saved in the meantime is saved under a new id. sync.js decides when to do all this.

/**
 * @typedef {{manifest: string, files?: Record<string, string>, title?: string}} Scenario
 * The data of a scenario file. Only Python reads the rest.
 */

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

const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;

/**
 * Run a storage operation, and return null if it fails. Storage may be forbidden, full, or hold invalid JSON.
 * @template T
 * @param {() => T} operation
 */
export function orNull(operation) {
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
 * A new, unedited draft.
 * @param {Scenario} scenario
 * @returns {Draft}
 */
export const create = (scenario) => ({ id: newId(), name: "", time: Date.now(), edited: false, scenario });

/** @type {(one: Scenario | undefined, other: Scenario) => boolean} */
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @type {(scenario: Scenario, file: string | null) => string} The text of one of `files`, or with null the manifest. */
export const textOf = (scenario, file) => (file === null ? scenario.manifest : (scenario.files?.[file] ?? ""));

/** @type {(scenario: Scenario, file: string | null, text: string) => Scenario} */
export const withText = (scenario, file, text) =>
  file === null ? { ...scenario, manifest: text } : { ...scenario, files: { ...scenario.files, [file]: text } };

/** @param {Draft} draft */
export const isWorthSaving = ({ edited, scenario }) =>
  edited && [scenario.manifest, ...Object.values(scenario.files ?? {})].some((text) => text.trim() !== "");

/** @type {(before: string, after: string) => boolean} */
export const isMostlyDeleted = (before, after) =>
  after.length < before.length / 2 - 40 || (before.trim() !== "" && after.trim() === "");

/**
 * Store the draft as the one to show after a reload. If that fails, no older one is left in its place.
 * @param {Draft} draft
 */
export function keepForThisTab(draft) {
  if (!write("sessionStorage", TAB_KEY, draft)) orNull(() => sessionStorage.removeItem(TAB_KEY));
}

/**
 * Add the draft to the list that all tabs share, updating its `id` and `version`. Returns whether the browser stored it.
 * @param {Draft} draft
 */
export function save(draft) {
  const existing = read("localStorage", KEY_PREFIX + draft.id);
  const isUnchanged = isSame(existing?.scenario, draft.scenario);
  if (existing && !isUnchanged && existing.version !== draft.version) draft.id = newId();
  const version = isUnchanged ? existing?.version : newId();
  const saved = write("localStorage", KEY_PREFIX + draft.id, { ...draft, version }) || isUnchanged;
  if (saved) draft.version = version;
  return saved;
}
