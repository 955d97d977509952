// Requests from the editor to Python, over the component's own messages.

/** @import { Text } from "../../vendor/codemirror.js" */
/** @typedef {(method: string, doc: Text, position: number, args?: object) => Promise<any>} Request */

/** As MAX_CHARACTERS in playground/assist/context.py. A longer text would be sent for nothing. */
const MAX_LENGTH = 500_000;
const TIMEOUT_MS = 10_000;

/**
 * Returns a function that asks Python about a position in a text. Its result is null if no answer comes.
 * @param {import("../panel_compat.js").BokehModel} model
 * @returns {Request}
 */
export function connectRequests(model) {
  /** @type {Map<number, (result: unknown) => void>} */
  const waiting = new Map();
  let lastId = 0;

  /** @type {(id: number, result: unknown) => void} */
  function settle(id, result) {
    waiting.get(id)?.(result);
    waiting.delete(id);
  }
  model.on("msg:custom", (/** @type {string} */ message) => {
    const { id, result } = JSON.parse(message);
    settle(id, result);
  });

  return async (method, doc, position, more = {}) => {
    if (doc.length > MAX_LENGTH || document.body.dataset.state === "offline") return null;
    const id = ++lastId;
    const [before, after] = [doc.sliceString(0, position), doc.sliceString(position)];
    model.send_msg(JSON.stringify({ id, method, args: { before, after, ...more } }));
    setTimeout(settle, TIMEOUT_MS, id, null);
    return new Promise((resolve) => waiting.set(id, resolve));
  };
}

/**
 * An element for HTML that Python has rendered, with any text of the visitor's escaped.
 * @param {string} className
 * @param {string} html
 */
export const fromHtml = (className, html) =>
  Object.assign(document.createElement("div"), { className, innerHTML: html });
