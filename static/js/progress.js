// The visitor's progress in the lessons, in localStorage. playground/app/state/progress.py says what a record holds.
// After each change Python is told what the storage really holds, so it never takes a refused record for a kept one.

import { orNull } from "./drafts.js";

const KEY_PREFIX = "retry-playground:lesson:";

const storedKeys = () => (orNull(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(KEY_PREFIX));

/** @param {string} key */
const read = (key) => orNull(() => JSON.parse(localStorage.getItem(key) ?? "null"));

/** @param {(args: {records: object, answered: string | null}) => void} send */
export function progressStorage(send) {
  /** @param {string | null} answered */
  function report(answered = null) {
    const records = Object.fromEntries(storedKeys().map((key) => [key.slice(KEY_PREFIX.length), read(key)]));
    send({ records, answered });
  }

  return {
    /** Report what is stored, now and whenever another tab changes it. */
    start() {
      report();
      addEventListener("storage", ({ key }) => (key === null || key.startsWith(KEY_PREFIX)) && report());
    },
    commands: {
      /** @param {{key: string, record: object}} args */
      progress({ key, record }) {
        orNull(() => localStorage.setItem(KEY_PREFIX + key, JSON.stringify(record)));
        report(key);
      },
      forget_progress() {
        for (const key of storedKeys()) orNull(() => localStorage.removeItem(key));
        report();
      },
    },
  };
}
