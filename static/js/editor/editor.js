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
  historyKeymap,
  isolateHistory,
  keymap,
  lineNumbers,
  lintGutter,
  placeholder,
  search,
  setDiagnostics,
} from "../../vendor/codemirror.js";
import { chooseLines, chosenLines } from "./chosen_lines.js";
import { keys } from "./keys.js";
import { difference, lineOf } from "./text.js";
import { yaml } from "./yaml.js";

/** @import { Extension, Transaction, ViewUpdate } from "../../vendor/codemirror.js" */
/** @typedef {{model: import("../panel_compat.js").BokehModel, el: HTMLElement}} Component */

/**
 * @typedef {object} Handlers
 * @property {(text: string, replacedAll: boolean) => void} onEdit
 * @property {(text: string) => void} onOpen receives a pasted link or scenario file, which is not inserted
 * @property {(length: number) => boolean} checkLength whether a paste of this length is allowed
 * @property {() => void} [onUndo] With these two, the editor keeps no history of its own.
 * @property {() => void} [onRedo]
 */

const LINK = /^\s*(https?:\/\/\S*)?#\d+\.[\w-]+\s*$/;
const SCENARIO_FILE = /^scenario: *\d/m;
const SHORT_MANIFEST_LINES = 300;
const MAX_PAUSE_MS = 600;
const PLACEHOLDER = "Paste a Workflow, a fragment of one, or the output of kubectl get wf -o yaml";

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
  /** @type {{timer: number, replacedAll: boolean} | null} An edit that has not been reported yet. */
  #pending = null;

  /**
   * @param {Component} component
   * @param {Handlers} handlers
   */
  constructor({ el }, handlers) {
    this.#handlers = handlers;
    this.#extensions = [
      yaml,
      this.#undoKeys(),
      keys,
      lintGutter(),
      lineNumbers(),
      chosenLines,
      drawSelection(),
      highlightActiveLine(),
      highlightSpecialChars(),
      bracketMatching(),
      search({ top: true }),
      placeholder(PLACEHOLDER),
      EditorView.contentAttributes.of({ "aria-label": "Manifest", "aria-description": "Escape, then Tab, leaves it." }),
      EditorView.domEventHandlers({ paste: (event) => this.#interceptPaste(event) }),
      EditorView.updateListener.of((update) => this.#onUpdate(update)),
    ];
    this.#view = new EditorView({ extensions: this.#extensions, parent: el });
    this.#view.setTabFocusMode(true);
  }

  /** The text, with the line breaks that it was opened with. */
  get text() {
    return this.#view.state.doc.sliceString(0, undefined, this.#lineBreak).toWellFormed();
  }

  /** Report any edit that is still waiting for a pause in the typing. */
  flush() {
    const pending = this.#takePending();
    if (!pending) return;
    if (pending.replacedAll) this.#view.dispatch({ selection: { anchor: 0 }, scrollIntoView: true });
    this.#handlers.onEdit(this.text, pending.replacedAll);
  }

  /**
   * Show a text from Python. If `undoable`, it is a change to the present text: only the difference is replaced, and
   * the caret goes there. Otherwise it is another document, shown from its top.
   * @param {string} text
   * @param {{undoable: boolean}} options
   */
  show(text, { undoable }) {
    const view = this.#view;
    this.#takePending();
    this.#lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
    if (!undoable) {
      view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
      view.scrollDOM.scrollTop = 0;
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

  /** @param {{line: number, severity: "error" | "warning" | "note", message: string}[]} markers */
  mark(markers) {
    const { state } = this.#view;
    const diagnostics = markers.map(({ line, severity, message }) => {
      const { from, to, text } = lineOf(state.doc, line);
      return { from: from + text.search(/\S|$/), to, severity: severity === "note" ? "info" : severity, message };
    });
    this.#view.dispatch(setDiagnostics(state, /** @type {any} */ (diagnostics)));
  }

  /**
   * Shade some lines and scroll to them.
   * @param {number} first
   * @param {number} last
   * @param {boolean} focus whether to put the caret there too
   */
  reveal(first, last, focus) {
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
    const { onUndo, onRedo } = this.#handlers;
    if (!onUndo || !onRedo) return [history(), keymap.of(historyKeymap)];
    const command = (/** @type {() => void} */ handler) => () => {
      this.flush();
      handler();
      return true;
    };
    const [undo, redo] = [command(onUndo), command(onRedo)];
    return [
      keymap.of([
        { key: "Mod-z", run: undo },
        { key: "Mod-Shift-z", run: redo },
        { key: "Ctrl-y", run: redo },
      ]),
      // The browser's Edit menu, and the gestures of a phone.
      EditorView.domEventHandlers({
        beforeinput: ({ inputType }) => (inputType === "historyUndo" ? undo() : inputType === "historyRedo" && redo()),
      }),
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
    const replacedAll = Boolean(this.#takePending()?.replacedAll) || edits.some(replacesAll);
    // A long manifest takes a while to run, so it waits for a pause in the typing. A short one is sent at once.
    const { lines } = state.doc;
    const timer = window.setTimeout(() => this.flush(), Math.min(lines / 10, MAX_PAUSE_MS));
    this.#pending = { timer, replacedAll };
    if (lines < SHORT_MANIFEST_LINES) queueMicrotask(() => this.flush());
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
  return found && !edit.isUserEvent("input.complete");
}
