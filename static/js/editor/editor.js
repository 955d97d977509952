// The manifest editor: the browser side of playground/app/components/editor.py.
// Its text belongs to the browser, so typing never waits for Python and is never overwritten by it.

import {
  Annotation,
  bracketMatching,
  drawSelection,
  EditorState,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  history,
  isolateHistory,
  keymap,
  lineNumbers,
  placeholder,
  redo,
  search,
  undo,
} from "../../vendor/codemirror.js";
import { chooseLines, chosenLines } from "./chosen_lines.js";
import { completion } from "./completion.js";
import { formulaValues, setValues } from "./formula_values.js";
import { keys } from "./keys.js";
import { connectRequests } from "./requests.js";
import { difference, lineOf } from "./text.js";
import { setMarkers, tooltips } from "./tooltips.js";
import { yaml } from "./yaml.js";

/** @import { Extension, Text, Transaction, ViewUpdate } from "../../vendor/codemirror.js" */
/** @typedef {{model: import("../panel_compat.js").BokehModel, el: HTMLElement}} Component */

/**
 * @typedef {object} Handlers
 * @property {(text: string, replacedAll: boolean, isTyping: boolean) => void} onEdit
 * @property {(text: string) => void} onOpen receives a pasted link or scenario file, which is not inserted
 * @property {(length: number) => boolean} checkLength whether a paste of this length is allowed
 * @property {import("./tooltips.js").OnAction} onAction a button in a tooltip was pressed
 * @property {() => boolean} onUndo Each returns false if Python has gone, and the editor then uses its own history.
 * @property {() => boolean} onRedo
 */

const LINK = /^\s*(https?:\/\/\S*)?#\d+\.[\w-]+\s*$/;
const SCENARIO_FILE = /^scenario: *\d/m;
const SHORT_MANIFEST_LINES = 300;
const MAX_PAUSE_MS = 600;
const PLACEHOLDER =
  "Paste a Workflow, a fragment of one or a finished run. Or start one: choose Recipes above, or press Ctrl+Space.";
const KEYS = "Ctrl+Space completes, F1 explains, and F8 goes to the next finding. Escape, then Tab, leaves the editor.";
/** The edits that are each a step of their own in the history. */
const NOT_TYPING = ["input.paste", "input.drop", "input.complete", "input.replace", "delete.cut", "move"];

/** Marks a change that came from Python, and so must not be reported to it. */
const fromPython = Annotation.define();

/** @type {Promise<Component>} Resolves when Panel has rendered the component that the editor lives in. */
export const editorComponent = new Promise((resolve) =>
  addEventListener("playground:editor", (event) => resolve(/** @type {CustomEvent} */ (event).detail)),
);

export class Editor {
  #view;
  #extensions;
  #handlers;
  #lineBreak = "\n";
  /** @type {{timer: number, doc: Text, replacedAll: boolean, isTyping: boolean} | null} An edit that has not been reported yet. */
  #pending = null;
  #lastEditTime = 0;
  #showsError = false;
  /** @type {string | null} */
  #file = null;
  /** @type {Map<string | null, number>} The first line that was in view of each file that has been left. */
  #topLines = new Map();

  /**
   * @param {Component} component
   * @param {Handlers} handlers
   */
  constructor({ model, el }, handlers) {
    const request = connectRequests(model);
    this.#handlers = handlers;
    this.#extensions = [
      yaml,
      this.#undoKeys(),
      keys,
      tooltips(request, handlers.onAction),
      completion(request),
      formulaValues,
      lineNumbers(),
      chosenLines,
      drawSelection(),
      highlightActiveLine(),
      highlightSpecialChars(),
      bracketMatching(),
      search({ top: true }),
      placeholder(PLACEHOLDER),
      EditorView.contentAttributes.of({ "aria-label": "Manifest", "aria-description": KEYS }),
      EditorView.domEventHandlers({ paste: (event) => this.#interceptPaste(event) }),
      EditorView.updateListener.of((update) => this.#onUpdate(update)),
    ];
    this.#view = new EditorView({ extensions: this.#extensions, parent: el });
    this.#view.setTabFocusMode(true);
  }

  /** Report any edit that is still waiting for a pause in the typing. */
  flush() {
    const pending = this.#takePending();
    if (!pending) return;
    const text = pending.doc.sliceString(0, undefined, this.#lineBreak).toWellFormed();
    this.#handlers.onEdit(text, pending.replacedAll, pending.isTyping);
  }

  /**
   * Show a text from Python. Of a change to the present file only the difference is replaced, and the caret goes there.
   * Another file is shown where it was left, and another scenario from its top.
   * @param {string} text
   * @param {string | null} file null for the manifest
   * @param {boolean} opened whether it is of another scenario
   */
  show(text, file, opened) {
    const view = this.#view;
    this.#takePending();
    this.#lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
    if (opened || file !== this.#file) {
      this.#topLines.set(
        this.#file,
        view.state.doc.lineAt(view.lineBlockAtHeight(view.scrollDOM.scrollTop).from).number,
      );
      if (opened) this.#topLines.clear();
      this.#file = file;
      view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
      view.scrollDOM.scrollTop = view.lineBlockAt(lineOf(view.state.doc, this.#topLines.get(file) ?? 1).from).top;
      return;
    }
    const changes = difference(view.state.doc.toString(), view.state.toText(text).toString());
    if (changes.from === changes.to && !changes.insert) return;
    const isWithinLine = !changes.insert.includes("\n");
    view.dispatch({
      changes,
      selection: { anchor: changes.from + (isWithinLine ? changes.insert.length : 0) },
      scrollIntoView: view.hasFocus,
      annotations: [fromPython.of(true), isolateHistory.of("full")],
    });
  }

  /**
   * Underline findings, or the error of a broken text. They are for a `file` of `length`, and are dropped if the visitor
   * has typed on since. Null means that the text is not broken, and that its findings are still to come.
   * @param {{file: string | null, length: number, markers: import("./tooltips.js").Marker[] | null, isError: boolean}} args
   */
  mark({ file, length, markers, isError }) {
    const { state } = this.#view;
    if (file !== this.#file || length !== state.doc.length || !(markers || this.#showsError)) return;
    this.#showsError = isError;
    this.#view.dispatch(setMarkers(state, markers ?? [], this.#handlers.onAction));
  }

  /**
   * Show the values of formulas, under the same condition.
   * @param {{file: string | null, length: number, values: import("./formula_values.js").Values[]}} args
   */
  showValues({ file, length, values }) {
    if (file !== this.#file || length !== this.#view.state.doc.length) return;
    this.#view.dispatch({ effects: setValues.of(values) });
  }

  /**
   * Shade some lines and scroll to them. With `focus`, put the caret there too.
   * @param {{file: string | null, first: number, last: number, focus: boolean}} args
   */
  reveal({ file, first, last, focus }) {
    if (file !== this.#file) return;
    const view = this.#view;
    const { from, text } = lineOf(view.state.doc, first);
    const yMargin = view.scrollDOM.clientHeight / 4;
    view.dispatch({
      effects: [chooseLines.of({ first, last }), ...(focus ? [EditorView.scrollIntoView(from, { yMargin })] : [])],
      selection: focus ? { anchor: from + text.search(/\S|$/) } : undefined,
    });
    if (focus) this.focus();
    else this.#scrollEditorOnly(from);
  }

  focus() {
    this.#view.focus();
    this.#view.dom.scrollIntoView({ block: "nearest" });
  }

  /**
   * CodeMirror's own scrolling also moves the page, which on a phone would take it away from what was tapped.
   * @param {number} position
   */
  #scrollEditorOnly(position) {
    const { top, bottom } = this.#view.lineBlockAt(position);
    const scroller = this.#view.scrollDOM;
    const isVisible = top >= scroller.scrollTop && bottom <= scroller.scrollTop + scroller.clientHeight;
    if (!isVisible) scroller.scrollTop = top - scroller.clientHeight / 3;
  }

  /** @returns {Extension} */
  #undoKeys() {
    const undoStep = () => this.#handlers.onUndo() || undo(this.#view) || true;
    const redoStep = () => this.#handlers.onRedo() || redo(this.#view) || true;
    return [
      keymap.of([
        { key: "Mod-z", run: undoStep },
        { key: "Mod-Shift-z", run: redoStep },
        { key: "Ctrl-y", run: redoStep },
      ]),
      // The browser's Edit menu, and the gestures of a phone.
      EditorView.domEventHandlers({
        beforeinput: ({ inputType }) =>
          inputType === "historyUndo" ? undoStep() : inputType === "historyRedo" && redoStep(),
      }),
      history(),
    ];
  }

  /**
   * Returns true for a paste that must not be inserted: one that is too long, a link, or a scenario file.
   * @param {ClipboardEvent} event
   */
  #interceptPaste({ clipboardData }) {
    const pasted = clipboardData?.getData("text/plain") ?? "";
    if (!this.#handlers.checkLength(pasted.length)) return true;
    const { state } = this.#view;
    const { from, to } = state.selection.main;
    const replacesAll = !(state.sliceDoc(0, from) + state.sliceDoc(to)).trim();
    if (!LINK.test(pasted) && (replacesAll || !SCENARIO_FILE.test(pasted))) return false;
    this.#handlers.onOpen(pasted);
    return true;
  }

  /** @param {ViewUpdate} update */
  #onUpdate({ transactions, state }) {
    const edits = transactions.filter((one) => one.docChanged && !one.annotation(fromPython));
    if (!edits.length) return;
    const isTyping = !edits.some((edit) => NOT_TYPING.some((kind) => edit.isUserEvent(kind)));
    const replacedAll = edits.some(replacesAll);
    if (!isTyping || replacedAll) this.flush();
    if (replacedAll && !edits.some((edit) => edit.isUserEvent("input.complete"))) {
      queueMicrotask(() => this.#view.dispatch({ selection: { anchor: 0 }, scrollIntoView: true }));
    }
    // A long manifest takes a while to run, so keys that follow each other closely wait for a pause. All else is sent
    // at once.
    const { doc } = state;
    const pause = doc.lines < SHORT_MANIFEST_LINES ? 0 : Math.min(doc.lines / 10, MAX_PAUSE_MS);
    const waits = isTyping && !replacedAll && performance.now() - this.#lastEditTime < pause;
    this.#lastEditTime = performance.now();
    this.#takePending();
    this.#pending = { timer: window.setTimeout(() => this.flush(), pause), doc, replacedAll, isTyping };
    if (!waits) queueMicrotask(() => this.flush());
  }

  #takePending() {
    const pending = this.#pending;
    clearTimeout(pending?.timer);
    this.#pending = null;
    return pending;
  }
}

/**
 * Whether an edit inserted a whole new manifest.
 * @param {Transaction} edit
 */
function replacesAll(edit) {
  let found = false;
  edit.changes.iterChanges((_fromA, _toA, _fromB, _toB, inserted) => {
    found ||= inserted.lines >= edit.newDoc.lines - 1 && inserted.length > 40;
  });
  return found;
}
