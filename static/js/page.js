// The browser side of the page. Python (playground/app/page.py) sends HTML for regions and a few commands.
// This module sends back the visitor's actions, and handles links and files. sync.js looks after the drafts.

import { listenForActions } from "./actions.js";
import { copy, download, hideToast, positionPopovers, toast } from "./controls.js";
import { $, closest } from "./dom.js";
import { listDrafts, titleOf } from "./draft_list.js";
import { Editor, editorComponent } from "./editor/editor.js";
import { morph, refreshFocusedField } from "./morph.js";
import { fromDrop, fromInput, megabytes, readAll } from "./opening.js";
import { documentOf } from "./panel_compat.js";
import { enableDivider } from "./panes.js";
import { progressStorage } from "./progress.js";
import { readText } from "./read_text.js";
import { Sync } from "./sync.js";
import { colourPlot, toggleTheme } from "./theme.js";

/** @typedef {import("./drafts.js").Draft} Draft */
/** @typedef {import("./opening.js").Picked} Picked */
/** @typedef {import("./panel_compat.js").BokehModel} BokehModel */

const { body } = document;
const NOT_STORED =
  "This browser has not stored your edits. Go back and use Save, or they are lost when you close this page.";
const TITLE = document.title;
const FIELD_WITH_OWN_UNDO = ".editor, :is(textarea, input):not([type=checkbox], [type=radio], [data-history])";
const MAX_CHARACTERS = Number(body.dataset.longestText);
/** @type {import("./opening.js").Limits} */
const LIMITS = JSON.parse(body.dataset.limits ?? "{}");

/** @type {BokehModel | null} Null until Python connects, and after it has disconnected. */
let bridge = null;
/** @type {BokehModel | null} */
let plot = null;
/** @type {Editor | null} */
let editor = null;
/** The numbers of the last messages that asked for a link, and that changed the scenario from a text field. */
let lastShare = 0;
let lastFieldChange = 0;

const sync = new Sync({
  transmit: (message) => bridge?.send_msg(message),
  showText: (text, file, opened) => editor?.show(text, file, opened),
  onLeave,
  onChange,
});

const progress = progressStorage((args) => sync.send("lesson", "stored_progress", args));

/** Send all typing that is still waiting for a pause, so that what follows acts on it. */
function flush() {
  editor?.flush();
  flushFields();
}

/** @type {import("./actions.js").Send} */
function send(view, action, args = {}, options = {}) {
  flush();
  sync.send(view, action, args, options);
  if ("value" in args) lastFieldChange = sync.sent;
}

/**
 * Returns whether Python was there to do it.
 * @param {"undo" | "redo"} action
 */
function moveInHistory(action) {
  send("history", action);
  return bridge !== null;
}

// Drafts

/** @param {string} id */
function restore(id) {
  flush();
  if (bridge) sync.restore(id);
  else toast("Opening a draft needs the server.", { error: true });
}

/**
 * @param {Draft} draft
 * @param {boolean} isStored
 */
function onLeave(draft, isStored) {
  const text = isStored ? "Your edits are kept under Drafts." : NOT_STORED;
  toast(text, { error: !isStored, action: ["Go back", () => restore(draft.id)] });
}

/** Take away what the change has made untrue: a toast's Undo, a link on show, and the link in the address bar. */
function onChange() {
  if ($("#toast").hasAttribute("data-until-change")) hideToast();
  $("#share").hidePopover();
  const address = location.pathname + location.search + (sync.linked ? location.hash : "");
  const draft = sync.current?.id;
  if (history.state?.draft !== draft || (location.hash && !sync.linked)) history.replaceState({ draft }, "", address);
  showDraftStatus();
}

function showDraftStatus() {
  document.title = [sync.current && titleOf(sync.current), TITLE].filter(Boolean).join(" · ");
  $("#unstored").hidden = sync.unstored.size === 0;
  if (sync.unstored.size === 0 && $("#toast-text").textContent === NOT_STORED) hideToast();
}

/** Follow the browser's Back and Forward buttons, and a link that is put in the address bar. */
function followAddress() {
  if (fragment()) send("session", "open_link", { link: location.hash });
  else if (history.state?.draft) restore(history.state.draft);
}

/** @param {BeforeUnloadEvent} event */
function confirmIfWorkWouldBeLost(event) {
  flush();
  if (sync.unstored.size || (bridge && sync.acknowledged < lastFieldChange)) event.preventDefault();
}

// Incoming text

/**
 * Whether a text of this length is within the limit. If it is not, the visitor is told.
 * @param {number} length
 */
function checkLength(length) {
  if (length <= MAX_CHARACTERS) return true;
  const [size, limit] = [length, MAX_CHARACTERS].map(megabytes);
  toast(`That is ${size} of text, and this page takes at most ${limit}.`, { error: true });
  return false;
}

/**
 * Open one file as a scenario, and anything more as a folder to choose from. With `add` they join the open folder.
 * A CSV, or any one file with `asEvidence`, goes to the Odds tab as past runs.
 * @param {Promise<Picked[]> | Picked[]} picking
 */
async function openFiles(picking, { add = false, asEvidence = false } = {}) {
  let what = "That";
  try {
    const picked = await picking;
    if (!bridge) throw new Error("Opening needs the server.");
    if (add || picked.length !== 1 || picked[0].path.includes("/")) {
      send("workflows", "open", { ...(await readAll(picked, LIMITS)), add });
    } else if (checkLength(picked[0].file.size)) {
      what = picked[0].path;
      const isEvidence = asEvidence || /\.[ct]sv$/i.test(what);
      send(isEvidence ? "odds-evidence" : "session", "open", { text: await readText(picked[0].file), name: what });
    }
  } catch (error) {
    toast(`${what} was not opened. ${/** @type {Error} */ (error).message}`, { error: true });
  }
}

/** The shared link in the address bar, or "". */
const fragment = () => (location.hash.length > 1 && checkLength(location.hash.length) ? location.hash : "");

/** @type {Record<string, (args: any) => unknown>} The commands that Python can send. */
const commands = {
  ...progress.commands,
  named({ key, name }) {
    sync.name(key, name);
    showDraftStatus();
  },
  markers: (args) => editor?.mark(args),
  values: (args) => editor?.showValues(args),
  reveal: (args) => editor?.reveal(args),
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
  popover({ id, open = true }) {
    if (open) document.querySelector(`[popovertarget="${id}"]`)?.scrollIntoView({ block: "nearest" });
    $(`#${id}`).togglePopover(open);
  },
  dialog({ id, open = true }) {
    const dialog = /** @type {HTMLDialogElement} */ ($(`#${id}`));
    if (open) dialog.showModal();
    else dialog.close();
  },
  toast({ text, error, undo }) {
    if (error) $("#share").hidePopover();
    // If the visitor has acted since, Undo would take back that action instead.
    const offersUndo = undo && sync.isIdle;
    toast(text, { error, untilChange: undo, action: offersUndo ? ["Undo", () => moveInHistory("undo")] : null });
  },
  download: ({ name, text }) => download(name, text),
  async share({ text, what, warning, files, note = "" }) {
    if (sync.acknowledged < lastShare) return;
    $("#share-warning").textContent = warning;
    $("#share-note").textContent = note;
    listSharedFiles(files);
    const field = /** @type {HTMLTextAreaElement} */ ($("#share-text"));
    field.value = text;
    field.ariaLabel = what;
    const copied = await copy(text);
    $("#share-status").textContent = copied ? `${what} copied` : `${what} ready: press Ctrl+C or ⌘C to copy it`;
    if (!copied) field.select();
  },
};

/**
 * @typedef {object} Update
 * @property {number} ack the number of the last message that Python has handled
 * @property {import("./sync.js").StepMessage[]} steps
 * @property {Record<string, string>} regions
 * @property {boolean} restored whether an undo, a redo or an opening has changed what the fields should show
 * @property {[string, object][]} commands
 * @property {string} state
 */

/** @param {string} message */
function receive(message) {
  /** @type {Update} */
  const update = JSON.parse(message);
  if (update.steps.length) editor?.flush();
  if (update.restored) flushFields();
  sync.receive(update);
  for (const [id, html] of Object.entries(update.regions)) {
    morph($(`#${id}`), html);
    if (update.restored && update.ack >= lastFieldChange) refreshFocusedField(html);
  }
  if (body.dataset.state !== update.state) body.dataset.state = update.state;
  for (const [name, args] of update.commands) commands[name](args);
}

/** @param {string[]} paths */
function listSharedFiles(paths) {
  const items = paths.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  $("#share-files ul").replaceChildren(...items);
}

/** @param {string} action */
function share(action) {
  /** @type {HTMLTextAreaElement} */ ($("#share-text")).value = "";
  $("#share-warning").textContent = $("#share-note").textContent = "";
  listSharedFiles([]);
  $("#share-status").textContent = bridge ? "Copying…" : "A link needs the server. Use Save.";
  send("session", action, { base: location.origin + location.pathname });
  lastShare = sync.sent;
}

/** @type {Record<string, () => void>} The handlers of the buttons that have a `data-button`. */
const buttons = {
  open: () => $("#file").click(),
  folder: () => $("#folder").click(),
  evidence: () => $("#evidence-file").click(),
  add: () => $("#more-files").click(),
  save() {
    send("session", "save");
    // JSON is YAML, so a scenario can be saved with no server.
    if (!bridge && sync.current) download("scenario.yaml", JSON.stringify(sync.current.scenario, null, 2));
  },
  link: () => share("share_link"),
  unsolved: () => share("share_unsolved"),
  embed: () => share("share_embed"),
  markdown: () => share("share_markdown"),
  drafts: () => listDrafts(sync, { restore, onChange: showDraftStatus }),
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

  editor = new Editor(await editorComponent, {
    onEdit: (text, pasted, typing) => sync.edit(text, { pasted, typing }),
    onOpen: (text) => send("session", "open", { text, name: "What you pasted" }),
    onAction: (action, args) => send("editor", action, args),
    onUndo: () => moveInHistory("undo"),
    onRedo: () => moveInHistory("redo"),
    checkLength,
  });
  progress.start();
  sync.start(fragment());
}

/**
 * Ctrl+S, and the undo keys outside the editor. A text field that is not part of the scenario keeps its own undo.
 * @param {KeyboardEvent} event
 */
function onShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented) return;
  const key = event.key.toLowerCase();
  if (key === "s") buttons.save();
  else if (closest(event, FIELD_WITH_OWN_UNDO)) return;
  else if (key === "z") moveInHistory(event.shiftKey ? "redo" : "undo");
  else if (key === "y" && event.ctrlKey) moveInHistory("redo");
  else return;
  event.preventDefault();
}

function disconnect() {
  bridge = null;
  body.dataset.state = "offline";
  $("#offline").hidden = false;
}

/**
 * With no server only the editor's text can be kept, so the other fields take none.
 * @param {InputEvent} event
 */
function refuseTextThatWouldBeLost(event) {
  if (body.dataset.state === "offline" && closest(event, "[data-view]")) event.preventDefault();
}

/** @param {DragEvent} event */
function acceptDroppedFile(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "drop") openFiles(fromDrop(event.dataTransfer, LIMITS));
}

const flushFields = listenForActions(send);
positionPopovers();
for (const divider of document.querySelectorAll(".divider")) enableDivider(/** @type {HTMLElement} */ (divider));
addEventListener("playground:connect", connect);
addEventListener("playground:disconnect", disconnect);
addEventListener("beforeinput", refuseTextThatWouldBeLost);
addEventListener("popstate", followAddress);
addEventListener("beforeunload", confirmIfWorkWouldBeLost);
addEventListener("pagehide", () => editor?.flush());
addEventListener("dragover", acceptDroppedFile, true);
addEventListener("drop", acceptDroppedFile, true);
document.addEventListener("click", (event) => buttons[closest(event, "[data-button]")?.dataset.button ?? ""]?.());
document.addEventListener("keydown", onShortcut);
document.addEventListener("paste", (event) => {
  const length = event.clipboardData?.getData("text").length ?? 0;
  if (closest(event, "#evidence-text") && !checkLength(length)) event.preventDefault();
});
for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(".top [type=file]"))) {
  input.addEventListener("change", () => {
    openFiles(fromInput(input.files ?? []), {
      add: input.id === "more-files",
      asEvidence: input.id === "evidence-file",
    });
    input.value = "";
  });
}
