// The browser side of the page. Python (playground/app/page.py) sends HTML for regions and a few commands.
// This module sends back the visitor's actions, and handles links, drafts and files.

import { listenForActions } from "./actions.js";
import { copy, download, enableDivider, hideToast, positionPopovers, toast } from "./controls.js";
import { $, closest } from "./dom.js";
import * as drafts from "./drafts.js";
import { Editor, editorComponent } from "./editor/editor.js";
import { morph } from "./morph.js";
import { documentOf } from "./panel_compat.js";
import { colourPlot, toggleTheme } from "./theme.js";

/** @typedef {import("./drafts.js").Draft} Draft */
/** @typedef {import("./panel_compat.js").BokehModel} BokehModel */

const { body } = document;
const TITLE = document.title;
const MAX_CHARACTERS = Number(body.dataset.longestText);

/** @type {BokehModel | null} Null until Python connects, and after it has disconnected. */
let bridge = null;
/** @type {BokehModel | null} */
let plot = null;
/** @type {Editor | null} */
let editor = null;
/** @type {Draft | null} */
let draft = null;
/** @type {Draft | null} The earlier draft that Python has been asked to open, if any. */
let resumed = null;
/** Counts the texts that Python has put in the editor, so that it can ignore edits to an older one. */
let revision = 0;
let hasWarnedAboutStorage = false;

/** @type {import("./actions.js").Send} */
function send(view, action, args = {}) {
  editor?.flush();
  bridge?.send_msg(JSON.stringify({ view, action, args }));
}

// Drafts

/**
 * Change the current draft and store it.
 * @param {Partial<Draft>} changes
 */
function updateDraft(changes = {}) {
  if (!draft) return;
  Object.assign(draft, changes);
  document.title = [draft.scenario.title || draft.name, TITLE].filter(Boolean).join(" · ");
  if (changes.edited) clearFragment();
  if (drafts.store(draft) || hasWarnedAboutStorage) return;
  hasWarnedAboutStorage = true;
  toast("This browser will not store your draft. Use Save, or discard old drafts to make room.", { error: true });
}

function clearFragment() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

/** @param {Draft} earlier */
function restore(earlier) {
  resumed = earlier;
  send("session", "restore", { scenario: earlier.scenario });
}

function listDrafts() {
  const template = /** @type {HTMLTemplateElement} */ ($("#draft-row"));
  const rows = drafts.all().map((earlier) => {
    const row = document.importNode(template.content, true);
    const [open, discard] = row.querySelectorAll("button");
    const name = earlier.scenario.title || earlier.name || "Untitled";
    const when = new Date(earlier.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    open.children[0].textContent = name;
    open.children[1].textContent = earlier.id === draft?.id ? "open now" : when;
    open.onclick = () => {
      $("#drafts").hidePopover();
      restore(earlier);
    };
    discard.ariaLabel = `Discard ${name}`;
    discard.onclick = () => {
      drafts.remove(earlier.id);
      listDrafts();
      toast(`Discarded ${name}.`, { action: ["Undo", () => drafts.save(earlier)] });
    };
    return row;
  });
  $("#draft-list").replaceChildren(...rows);
}

// Incoming text

/**
 * Whether a text of this length is within the limit. If it is not, the visitor is told.
 * @param {number} length
 */
function checkLength(length) {
  if (length <= MAX_CHARACTERS) return true;
  const size = (/** @type {number} */ characters) => `${(characters / 1e6).toFixed(1)} MB`;
  toast(`That is ${size(length)} of text, and this page takes at most ${size(MAX_CHARACTERS)}.`, { error: true });
  return false;
}

/**
 * @param {string} text
 * @param {boolean} replacedAll
 */
function onEdit(text, replacedAll) {
  if (!draft) return;
  if (checkLength(text.length)) send("session", replacedAll ? "paste" : "edit", { text, revision });
  updateDraft(drafts.withManifest(draft, text, replacedAll));
}

/** @param {File | undefined} file */
function openFile(file) {
  if (!file || !checkLength(file.size)) return;
  const reader = new FileReader(); // unlike `file.text()`, it honours a UTF-16 byte order mark
  reader.onload = () => send("session", "open", { text: reader.result, name: file.name });
  reader.onerror = () => toast(`${file.name} could not be read.`, { error: true });
  reader.readAsText(file);
}

/** The shared link in the address bar, or "". */
const fragment = () => (location.hash.length > 1 && checkLength(location.hash.length) ? location.hash : "");

/** @type {Record<string, (args: any) => unknown>} The commands that Python can send. */
const commands = {
  opened({ scenario, text, pasted, linked }) {
    const earlier = draft?.edited && !pasted && draft.id !== resumed?.id ? draft : null;
    draft = drafts.create({ ...scenario, manifest: text }, pasted ? draft : resumed);
    if (!linked) clearFragment();
    updateDraft();
    draft.edited = drafts.all().some(({ id }) => id === draft?.id);
    if (pasted) updateDraft({ edited: true });
    resumed = null;
    hideToast();
    if (earlier) toast("Your edits are kept under Drafts.", { action: ["Go back", () => restore(earlier)] });
  },
  settings({ scenario }) {
    updateDraft({ edited: true, scenario: { ...scenario, manifest: draft?.scenario.manifest } });
  },
  named: ({ name }) => updateDraft({ name }),
  manifest({ text, undoable, revision: newRevision }) {
    revision = newRevision;
    editor?.show(text, { undoable });
    if (undoable) updateDraft({ edited: true, scenario: { ...draft?.scenario, manifest: text } });
  },
  markers: ({ markers }) => editor?.mark(markers),
  reveal: ({ first, last, focus }) => editor?.reveal(first, last, focus),
  focus({ id }) {
    if (id === "editor") editor?.focus();
    // On a slow connection the visitor may already be typing in the editor when this arrives.
    else if (!document.activeElement?.closest(".editor")) document.getElementById(id)?.focus();
  },
  insert({ id, text }) {
    const field = document.getElementById(id);
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
    field.focus();
    field.setRangeText(text, field.selectionStart ?? 0, field.selectionEnd ?? 0, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  },
  scroll: ({ id }) => document.getElementById(id)?.scrollIntoView({ block: "nearest" }),
  toast: ({ text, error, undo }) =>
    toast(text, { error, action: undo ? ["Undo", () => send("session", "undo")] : null }),
  download: ({ name, text }) => download(name, text),
  async share({ text, what }) {
    const field = /** @type {HTMLTextAreaElement} */ ($("#share-text"));
    field.value = text;
    field.ariaLabel = what;
    const copied = await copy(text);
    $("#share-status").textContent = copied ? `${what} copied` : `${what} ready: press Ctrl+C or ⌘C to copy it`;
    if (!copied) field.select();
  },
};

/** @param {string} message */
function receive(message) {
  /** @type {{regions: Record<string, string>, state: string, commands: [string, object][]}} */
  const update = JSON.parse(message);
  for (const [id, html] of Object.entries(update.regions)) morph($(`#${id}`), html);
  if (body.dataset.state !== update.state) body.dataset.state = update.state;
  for (const [name, args] of update.commands) commands[name](args);
}

/** @param {string} action */
function share(action) {
  $("#share-status").textContent = bridge ? "Copying…" : "A link needs the server. Use Save.";
  send("session", action, { base: location.origin + location.pathname });
}

/** @type {Record<string, () => void>} The handlers of the buttons that have a `data-button`. */
const buttons = {
  open: () => $("#file").click(),
  save() {
    send("session", "save");
    // JSON is YAML, so a scenario can be saved with no server.
    if (!bridge && draft) download("scenario.yaml", JSON.stringify(draft.scenario, null, 2));
  },
  link: () => share("share_link"),
  markdown: () => share("share_markdown"),
  drafts: listDrafts,
  reload: () => location.reload(),
  dismiss: hideToast,
  theme() {
    toggleTheme();
    if (plot) colourPlot(plot);
  },
};

/** @param {Event} event is sent by the Bridge component once it is rendered */
async function connect(event) {
  const { model, view } = /** @type {CustomEvent} */ (event).detail;
  const doc = documentOf(view);
  bridge = model;
  plot = doc.get_model_by_name("plot");
  colourPlot(plot);
  bridge.on("msg:custom", receive);
  doc.on_event("connection_lost", disconnect);

  const onOpen = (/** @type {string} */ text) => send("session", "open", { text, name: "What you pasted" });
  editor = new Editor(await editorComponent, { onEdit, onOpen, checkLength });
  const [own, link] = [drafts.ofThisTab(), fragment()];
  if (!link) resumed = own;
  send("session", "start", { link, own: own?.scenario ?? null, latest: drafts.all()[0]?.scenario ?? null });
}

function disconnect() {
  bridge = null;
  body.dataset.state = "offline";
  $("#offline").hidden = false;
}

/** @param {DragEvent} event */
function acceptDroppedFile(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "drop") openFile(event.dataTransfer.files[0]);
}

listenForActions(send);
positionPopovers();
enableDivider($("#divider"));
addEventListener("playground:connect", connect);
addEventListener("playground:disconnect", disconnect);
addEventListener("hashchange", () => fragment() && send("session", "open_link", { link: location.hash }));
addEventListener("pagehide", () => editor?.flush());
addEventListener("dragover", acceptDroppedFile, true);
addEventListener("drop", acceptDroppedFile, true);
document.addEventListener("click", (event) => buttons[closest(event, "[data-button]")?.dataset.button ?? ""]?.());
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
  event.preventDefault();
  buttons.save();
});
const fileInput = /** @type {HTMLInputElement} */ ($("#file"));
fileInput.addEventListener("change", () => {
  openFile(fileInput.files?.[0]);
  fileInput.value = "";
});
