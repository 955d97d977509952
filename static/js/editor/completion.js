// Completion. Python (playground/assist/completion.py) decides what to offer, and CodeMirror filters it while a word is typed.

import { autocompletion, startCompletion } from "../../vendor/codemirror.js";
import { fromHtml } from "./requests.js";

/** @import { Completion, CompletionContext, CompletionResult } from "../../vendor/codemirror.js" */

/**
 * @typedef {object} Option
 * @property {string} label
 * @property {string} kind
 * @property {string} beforeCaret
 * @property {string} afterCaret
 * @property {boolean} continues whether to open the list again once it is accepted
 * @property {string} [detail]
 * @property {string} [help] HTML
 */
/** @typedef {{typed: string, replacedBefore: string, replacedAfter: string, options: Option[]}} Answer */

/** Python is asked unprompted only after a word that is not a number, or the start of a value, a tag or a string. */
const WORTH_ASKING = /(?:[A-Za-z_][\w.-]*|['"]|: |\{\{=?)$/;

/** @param {import("./requests.js").Request} request */
export function completion(request) {
  /**
   * @param {CompletionContext} context
   * @returns {Promise<CompletionResult | null>}
   */
  async function source({ state, pos, explicit }) {
    if (!explicit && !WORTH_ASKING.test(state.sliceDoc(Math.max(0, pos - 100), pos))) return null;
    /** @type {Answer | null} */
    const answer = await request("complete", state.doc, pos, { explicit });
    if (!answer?.options.length) return null;
    const { typed, options } = answer;
    return {
      from: pos - typed.length,
      options: options.map((option, index) => toCompletion(option, index, answer)),
      // After a dot, a number or a whole value, Python's answer may be another.
      validFor: (word) =>
        word.startsWith(typed) &&
        /^[\w-]*$/.test(word.slice(typed.length)) &&
        !/^\d/.test(word) &&
        !options.some(({ beforeCaret }) => beforeCaret === word),
    };
  }
  return autocompletion({
    override: [source],
    icons: false,
    activateOnTypingDelay: 40,
    optionClass: ({ type }) => type ?? "",
  });
}

/**
 * @param {Option} option
 * @param {number} index
 * @param {Answer} answer
 * @returns {Completion}
 */
function toCompletion({ label, kind, beforeCaret, afterCaret, continues, detail, help }, index, answer) {
  return {
    label,
    detail,
    type: kind,
    boost: kind === "function" && !help ? -99 : 0,
    sortText: String(index).padStart(5, "0"),
    info: help ? () => fromHtml("help", help) : undefined,
    apply(view, _completion, wordStart, caret) {
      const from = wordStart - answer.replacedBefore.length;
      view.dispatch({
        changes: { from, to: caret + answer.replacedAfter.length, insert: beforeCaret + afterCaret },
        selection: { anchor: from + beforeCaret.length },
        scrollIntoView: true,
        userEvent: "input.complete",
      });
      if (continues) startCompletion(view);
    },
  };
}
