// The manifest editor. Its text belongs to the browser, so typing never waits for Python or is overwritten by it.

const LINK = /^\s*(https?:\/\/\S*)?#\d+\.[\w-]+\s*$/;
const SCENARIO_FILE = /^scenario: *\d/m;
const SHORT_MANIFEST = 300; // lines
const LONGEST_PAUSE = 600;

export class Editor {
  #ace;
  #highlight = null;
  #marked = [];
  #quiet = false;
  #timer = null;
  #replacedAll = false;
  #onEdit;

  /** `view` is that of Panel's CodeEditor. */
  constructor(view, { onEdit, onOpen, accepts }) {
    view.model.syncable = false;
    this.#onEdit = onEdit;
    this.#ace = view._editor;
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
    this.#ace.on("change", (change) => this.#changed(change));
    this.#ace.on("paste", (paste) => {
      if (!accepts(paste.text)) paste.text = "";
      else if (LINK.test(paste.text) || (SCENARIO_FILE.test(paste.text) && !this.#allSelected())) {
        onOpen(paste.text);
        paste.text = "";
      }
      // Ace would still delete the selection that the paste was to replace.
      if (!paste.text) this.#ace.clearSelection();
    });
    new ResizeObserver(() => this.#ace.resize()).observe(view.el);
  }

  get text() {
    return this.#ace.getValue().toWellFormed();
  }

  #allSelected() {
    return this.#ace.getSelectedText().trim() === this.#ace.getValue().trim();
  }

  #changed({ action, lines }) {
    this.#clearHighlight();
    if (this.#quiet) return;
    const rows = this.#ace.session.getLength();
    this.#replacedAll ||= action === "insert" && lines.length >= rows - 1 && lines.join("").length > 40;
    // A long manifest takes a while to read, so it waits for a pause in the typing. A short one goes before the
    // browser has even drawn the key.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), Math.min(rows / 10, LONGEST_PAUSE));
    if (rows < SHORT_MANIFEST) queueMicrotask(() => this.flush());
  }

  /** Report any edit that is still waiting. */
  flush() {
    if (this.#timer === null) return;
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
    this.#timer = null;
    this.#replacedAll = false;
  }

  /** Show other text. Ctrl+Z takes back a change, but does not cross into another scenario. */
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

  /** `markers` is a list of {line, severity, message}. Ace shows the messages as text. */
  mark(markers) {
    const { session } = this.#ace;
    for (const id of this.#marked) session.removeMarker(id);
    const linesWith = (wanted) => markers.filter(({ severity }) => severity === wanted).map(({ line }) => line);
    const worst = new Map(["warning", "error"].flatMap((severity) => linesWith(severity).map((line) => [line, severity])));
    this.#marked = [...worst].map(([line, severity]) => this.#shade(line, line, `line-${severity}`));
    session.setAnnotations(
      markers.map(({ line, severity, message }) => ({
        row: line - 1,
        type: severity === "note" ? "info" : severity,
        text: message,
      })),
    );
  }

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

  #shade(first, last, className) {
    return this.#ace.session.addMarker(new ace.Range(first - 1, 0, last - 1, Infinity), className, "fullLine");
  }

  #clearHighlight() {
    if (this.#highlight !== null) this.#ace.session.removeMarker(this.#highlight);
    this.#highlight = null;
  }
}
