// The manifest editor. Its text belongs to the browser, so typing never waits for Python or is overwritten by it.

const LINK = /^\s*(https?:\/\/\S*)?#\d+\.[\w-]+\s*$/;
const SCENARIO_FILE = /^scenario: *\d/m;
const SHORT_MANIFEST = 300; // lines
const LONGEST_PAUSE = 600;

export class Editor {
  #ace;
  /** @type {number | null} */
  #highlight = null;
  /** @type {number[]} */
  #marked = [];
  #quiet = false;
  /** @type {number | undefined} */
  #timer;
  #replacedAll = false;
  #onEdit;

  /**
   * @param {any} ace
   * @param {{onEdit: (text: string, replacedAll: boolean) => void, onOpen: (text: string) => void, checkLength: (length: number) => boolean}} handlers
   */
  constructor(ace, { onEdit, onOpen, checkLength }) {
    this.#onEdit = onEdit;
    this.#ace = ace;
    this.#ace.setOptions({
      useWorker: false,
      enableSnippets: false,
      mode: "ace/mode/yaml",
      wrap: true,
      fontFamily: "var(--mono)",
      fontSize: "var(--code-size)",
      showFoldWidgets: false,
      displayIndentGuides: false,
      enableKeyboardAccessibility: true,
      textInputAriaLabel: "Manifest",
      placeholder: "Paste a Workflow, a fragment of one, or the output of kubectl get wf -o yaml",
    });
    this.#ace.commands.removeCommands(["gotoline", "showSettingsMenu"]);
    this.#ace.on("change", (/** @type {any} */ change) => this.#changed(change));
    this.#ace.on("paste", (/** @type {{text: string}} */ paste) => {
      if (!checkLength(paste.text.length)) paste.text = "";
      else if (LINK.test(paste.text) || (SCENARIO_FILE.test(paste.text) && !this.#allSelected())) {
        onOpen(paste.text);
        paste.text = "";
      }
      // Ace would still delete the selection that the paste was to replace.
      if (!paste.text) this.#ace.clearSelection();
    });
    new ResizeObserver(() => this.#ace.resize()).observe(ace.container);
  }

  get text() {
    return this.#ace.getValue().toWellFormed();
  }

  #allSelected() {
    return this.#ace.getSelectedText().trim() === this.#ace.getValue().trim();
  }

  /** @param {{action: string, lines: string[]}} change */
  #changed({ action, lines }) {
    this.#clearHighlight();
    if (this.#quiet) return;
    const rows = this.#ace.session.getLength();
    this.#replacedAll ||= action === "insert" && lines.length >= rows - 1 && lines.join("").length > 40;
    // A long manifest takes a while to read, so it waits for a pause in the typing. A short one goes before the
    // browser has even drawn the key.
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.flush(), Math.min(rows / 10, LONGEST_PAUSE));
    if (rows < SHORT_MANIFEST) queueMicrotask(() => this.flush());
  }

  /** Report any edit that is still waiting. */
  flush() {
    if (this.#timer === undefined) return;
    const replacedAll = this.#replacedAll;
    this.#forgetEdit();
    if (replacedAll) {
      this.#ace.navigateFileStart();
      this.#ace.session.setScrollTop(0);
    }
    this.#onEdit(this.text, replacedAll);
  }

  #forgetEdit() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#replacedAll = false;
  }

  /**
   * Replace the text. Ctrl+Z undoes a change, but does not cross into another scenario.
   * @param {string} text
   * @param {{undoable: boolean}} options
   */
  show(text, { undoable }) {
    const { session } = this.#ace;
    this.#forgetEdit();
    this.#quiet = true;
    if (undoable) {
      const [cursor, top] = [this.#ace.getCursorPosition(), session.getScrollTop()];
      session.markUndoGroup();
      session.doc.setValue(text);
      session.markUndoGroup();
      this.#ace.selection.moveToPosition(cursor);
      session.setScrollTop(top);
    } else {
      session.setValue(text);
      session.setScrollTop(0);
    }
    this.#quiet = false;
  }

  /** @param {{line: number, severity: string, message: string}[]} markers */
  mark(markers) {
    const { session } = this.#ace;
    for (const id of this.#marked) session.removeMarker(id);
    const linesWith = (/** @type {string} */ wanted) =>
      markers.filter(({ severity }) => severity === wanted).map(({ line }) => line);
    const worst = new Map(
      ["warning", "error"].flatMap((severity) => linesWith(severity).map((line) => [line, severity])),
    );
    this.#marked = [...worst].map(([line, severity]) => this.#shade(line, line, `line-${severity}`));
    session.setAnnotations(
      markers.map(({ line, severity, message }) => ({
        row: line - 1,
        type: severity === "note" ? "info" : severity,
        text: message,
      })),
    );
  }

  /** @type {(first: number, last: number, focus: boolean) => void} */
  reveal(first, last, focus) {
    this.#clearHighlight();
    this.#highlight = this.#shade(first, last, "line-chosen");
    if (!this.#ace.isRowFullyVisible(first - 1)) this.#ace.scrollToLine(first - 1, true, false);
    if (!focus) return;
    this.#ace.gotoLine(first, this.#ace.session.getLine(first - 1).search(/\S|$/), false);
    this.focus();
  }

  focus() {
    this.#ace.focus();
    this.#ace.container.scrollIntoView({ block: "nearest" });
  }

  /** @type {(first: number, last: number, className: string) => number} */
  #shade(first, last, className) {
    return this.#ace.session.addMarker(
      new (Reflect.get(window, "ace").Range)(first - 1, 0, last - 1, Infinity),
      className,
      "fullLine",
    );
  }

  #clearHighlight() {
    if (this.#highlight !== null) this.#ace.session.removeMarker(this.#highlight);
    this.#highlight = null;
  }
}
