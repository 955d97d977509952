// Hover help and findings, with the buttons in their tooltips and the keys that reach them.

import {
  activateHover,
  closeHoverTooltips,
  EditorView,
  hasHoverTooltips,
  hoverTooltip,
  keymap,
  lintGutter,
  nextDiagnostic,
  previousDiagnostic,
  setDiagnostics,
} from "../../vendor/codemirror.js";
import { fromHtml } from "./requests.js";
import { lineOf } from "./text.js";

/** @import { Diagnostic, EditorState } from "../../vendor/codemirror.js" */
/** @typedef {(action: string, args: object) => void} OnAction */

/**
 * @typedef {object} Marker A finding or an error. `from` and `to` count from the start of its line.
 * @property {number} line
 * @property {number} from
 * @property {number} to
 * @property {"error" | "warning" | "note"} severity
 * @property {string} message HTML
 * @property {{title: string, args: object}} [fix] its title is HTML too
 */

/**
 * @param {import("./requests.js").Request} request
 * @param {OnAction} onAction
 */
export function tooltips(request, onAction) {
  const help = hoverTooltip(
    async (view, position, side) => {
      const answer = await request("hover", view.state.doc, Math.max(0, side < 0 ? position - 1 : position));
      if (!answer) return null;
      const create = () => ({ dom: withButtons(fromHtml("hover", answer.html), view, onAction) });
      return { pos: answer.from, end: answer.to, create };
    },
    { hideOnChange: true },
  );
  return [
    lintGutter(),
    help,
    EditorView.domEventObservers({
      blur({ relatedTarget }, view) {
        if (hasHoverTooltips(view.state) && !view.dom.contains(/** @type {Node | null} */ (relatedTarget))) {
          closeTooltips(view);
        }
      },
    }),
    keymap.of([
      { key: "F1", run: explainCaret },
      { key: "Mod-.", run: explainCaret },
      { key: "F8", run: nextDiagnostic, shift: previousDiagnostic },
      { key: "Escape", run: closeTooltips },
    ]),
  ];
}

/**
 * The transaction that replaces the underlines.
 * @param {EditorState} state
 * @param {Marker[]} markers
 * @param {OnAction} onAction
 */
export function setMarkers(state, markers, onAction) {
  /** @type {Diagnostic[]} */
  const diagnostics = markers.map(({ line, from, to, severity, message, fix }) => {
    const { from: start, to: end } = lineOf(state.doc, line);
    const element = fromHtml("finding", `<p>${message}</p>`);
    if (fix) {
      const row = fromHtml("fix", `<p>${fix.title}</p>`);
      row.append(button("Preview fix", "preview", fix.args));
      element.append(row);
    }
    return {
      from: Math.min(start + from, end),
      to: Math.min(start + to, end),
      severity: severity === "note" ? "info" : severity,
      message: element.textContent,
      renderMessage: (view) => withButtons(/** @type {HTMLElement} */ (element.cloneNode(true)), view, onAction),
    };
  });
  return setDiagnostics(state, diagnostics);
}

/** @type {(label: string, action: string, args: object) => HTMLElement} */
function button(label, action, args) {
  const element = Object.assign(document.createElement("button"), { textContent: label });
  element.dataset.action = JSON.stringify([action, args]);
  return element;
}

/**
 * Make a tooltip's `data-action` buttons work. The page's own listeners cannot see into the editor's shadow root.
 * @param {HTMLElement} element
 * @param {EditorView} view
 * @param {OnAction} onAction
 */
function withButtons(element, view, onAction) {
  function close() {
    view.focus();
    closeTooltips(view);
  }
  for (const each of element.querySelectorAll("button")) {
    each.onmousedown = (event) => event.preventDefault(); // leaves the focus in the text
    each.addEventListener("keydown", ({ key }) => key === "Escape" && close());
    each.onclick = () => {
      close();
      const [action, args] = JSON.parse(each.dataset.action ?? "");
      if (action === "preview") view.contentDOM.blur(); // the focus goes on to the preview's Apply button
      onAction(action, args);
    };
  }
  return element;
}

/**
 * Open the tooltip for the caret. If it is open, move the focus to its first button.
 * @param {EditorView} view
 */
function explainCaret(view) {
  if (hasHoverTooltips(view.state)) {
    /** @type {HTMLElement | null} */ (view.dom.querySelector(".cm-tooltip-hover button"))?.focus();
    return true;
  }
  const { from } = view.state.selection.main;
  const isAtWordEnd = !/[\w{]/.test(view.state.sliceDoc(from, from + 1)) && from > view.state.doc.lineAt(from).from;
  activateHover(view, from, isAtWordEnd ? -1 : 1, {
    until: ({ docChanged, selection }) => docChanged || Boolean(selection),
  });
  return true;
}

/** @param {EditorView} view */
function closeTooltips(view) {
  const wereOpen = hasHoverTooltips(view.state);
  view.dispatch({ effects: closeHoverTooltips });
  return wereOpen;
}
