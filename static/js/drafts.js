// What the visitor is working on, kept in their browser. A draft is {id, version, name, time, edited, scenario}.
//
// Each tab remembers what it shows, for a reload. Once edited, that is also filed among the drafts that all tabs list.
// Opening something else starts a new draft, so nothing is ever written over. So does changing a draft that
// another tab has changed since: each filing of a new text has a new `version`.

const CURRENT = "retry-playground:current";
const PREFIX = "retry-playground:draft:";
const MOST_KEPT = 30;

const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;

/** Storage may be forbidden, full, or hold something that is not ours. */
function attempt(action, otherwise = null) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export const thisTab = () => attempt(() => JSON.parse(sessionStorage.getItem(CURRENT)));

/** Newest first. */
export const all = () =>
  attempt(() => Object.keys(localStorage), [])
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => attempt(() => JSON.parse(localStorage.getItem(key))))
    .filter((draft) => draft?.scenario)
    .sort((a, b) => b.time - a.time);

export const remove = (id) => attempt(() => localStorage.removeItem(PREFIX + id));

export function start(scenario, { id = newId(), version } = {}) {
  for (const draft of all().slice(MOST_KEPT)) remove(draft.id);
  return { id, version, name: "", time: Date.now(), edited: false, scenario };
}

/** Returns whether the browser took it. */
export function keep(draft) {
  draft.time = Date.now();
  const filed = draft.edited && draft.scenario.manifest.trim() ? file(draft) : true;
  return write(() => sessionStorage, CURRENT, draft) && filed;
}

export function file(draft) {
  const filed = attempt(() => JSON.parse(localStorage.getItem(PREFIX + draft.id)));
  const isSame = JSON.stringify(filed?.scenario) === JSON.stringify(draft.scenario);
  if (filed && !isSame && filed.version !== draft.version) draft.id = newId();
  const version = isSame ? filed.version : newId();
  const taken = write(() => localStorage, PREFIX + draft.id, { ...draft, version });
  if (taken) draft.version = version;
  return taken;
}

function write(storage, key, draft) {
  return attempt(() => {
    storage().setItem(key, JSON.stringify(draft));
    return true;
  }, false);
}
