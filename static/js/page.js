// The browser's half of the page. Python (playground/app/page.py) sends HTML for regions and a few commands;
// this sends back what the visitor does, and looks after links, drafts and files.

import { listen } from "./actions.js";
import { copy, download, dragDivider, hideToast, placePopovers, toast } from "./chrome.js";
import * as drafts from "./drafts.js";
import { Editor } from "./editor.js";
import { patch } from "./patch.js";
import { colourPlot, toggleTheme } from "./theme.js";

const $ = (selector) => document.querySelector(selector);
const { body } = document;
const TITLE = document.title;
const LONGEST_TEXT = Number(body.dataset.longestText);

let bridge = null; // null until Python answers, and after it has gone
let editor = null;
let plot = null;
let draft = null;
let resumed; // the draft that the scenario being opened carries on, if any
let revision = 0; // counts the texts that Python has put in the editor, so that it can drop edits to an older one
let warnedOfStorage = false;

function send(view, action, args = {}) {
  editor?.flush();
  bridge?.send_msg(JSON.stringify({ view, action, args }));
}

// Drafts

function keep(changes = {}) {
  Object.assign(draft, changes);
  document.title = [draft.scenario.title || draft.name, TITLE].filter(Boolean).join(" · ");
  if (changes.edited) forgetFragment();
  if (drafts.keep(draft) || warnedOfStorage) return;
  warnedOfStorage = true;
  toast("This browser will not store your draft. Use Save, or discard old drafts to make room.", { error: true });
}

function forgetFragment() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

function restore(earlier) {
  resumed = earlier;
  send("session", "restore", { scenario: earlier.scenario });
}

function listDrafts() {
  const rows = drafts.all().map((earlier) => {
    const row = $("#draft-row").content.firstElementChild.cloneNode(true);
    const [open, discard] = row.querySelectorAll("button");
    const name = earlier.scenario.title || earlier.name || "Untitled";
    const when = new Date(earlier.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    open.firstElementChild.textContent = name;
    open.lastElementChild.textContent = earlier.id === draft?.id ? "open now" : when;
    open.onclick = () => {
      $("#drafts").hidePopover();
      restore(earlier);
    };
    discard.ariaLabel = `Discard ${name}`;
    discard.onclick = () => {
      drafts.remove(earlier.id);
      listDrafts();
      toast(`Discarded ${name}.`, { action: ["Undo", () => drafts.file(earlier)] });
    };
    return row;
  });
  $("#draft-list").replaceChildren(...rows);
}

// Text coming in

function accepts({ length }) {
  if (length <= LONGEST_TEXT) return true;
  const size = (characters) => `${(characters / 1e6).toFixed(1)} MB`;
  toast(`That is ${size(length)} of text, and this page takes at most ${size(LONGEST_TEXT)}.`, { error: true });
  return false;
}

function edited(text, replacedAll) {
  if (!draft) return;
  if (accepts(text)) send("session", replacedAll ? "paste" : "edit", { text, revision });
  // Replacing or deleting most of the text starts a new draft, which leaves the old one as it was.
  if (replacedAll || text.length < draft.scenario.manifest.length / 2 - 40) draft = drafts.start(draft.scenario);
  keep({ edited: true, scenario: { ...draft.scenario, manifest: text } });
}

function openFile(file) {
  if (!file || !accepts({ length: file.size })) return;
  const reader = new FileReader();
  reader.onload = () => send("session", "open", { text: reader.result, name: file.name });
  reader.onerror = () => toast(`${file.name} could not be read.`, { error: true });
  reader.readAsText(file);
}

/** The link in the address bar, or "". */
const fragment = () => (location.hash.length > 1 && accepts(location.hash) ? location.hash : "");

// What Python can ask for

const commands = {
  opened({ scenario, text, pasted, linked }) {
    const earlier = draft?.edited && !pasted && draft.id !== resumed?.id ? draft : null;
    draft = drafts.start({ ...scenario, manifest: text }, pasted ? draft : resumed);
    if (!linked) forgetFragment();
    keep();
    draft.edited = drafts.all().some(({ id }) => id === draft.id);
    if (pasted) keep({ edited: true });
    resumed = undefined;
    hideToast();
    if (earlier) toast("Your edits are kept under Drafts.", { action: ["Go back", () => restore(earlier)] });
  },
  settings: ({ scenario }) => keep({ edited: true, scenario: { ...scenario, manifest: draft.scenario.manifest } }),
  named: ({ name }) => keep({ name }),
  manifest({ text, undoable, ...rest }) {
    revision = rest.revision;
    editor.show(text, { undoable });
    if (undoable) keep({ edited: true, scenario: { ...draft.scenario, manifest: text } });
  },
  markers: ({ markers }) => editor.mark(markers),
  reveal: ({ first, last, focus }) => editor.reveal(first, last, focus),
  focus({ id }) {
    if (id === "editor") editor.focus();
    // On a slow line the visitor may have gone on to type by the time that this arrives.
    else if (!document.activeElement.closest(".editor")) document.getElementById(id)?.focus();
  },
  insert({ id, text }) {
    const field = document.getElementById(id);
    field.focus();
    field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  },
  scroll: ({ id }) => document.getElementById(id)?.scrollIntoView({ block: "nearest" }),
  toast: ({ text, error, undo }) =>
    toast(text, { error, action: undo ? ["Undo", () => send("session", "undo")] : null }),
  download: ({ name, text }) => download(name, text),
  async share({ text, what }) {
    const field = $("#share-text");
    field.value = text;
    field.ariaLabel = what;
    const copied = await copy(text);
    $("#share-status").textContent = copied ? `${what} copied` : `${what} ready: press Ctrl+C or ⌘C to copy it`;
    if (!copied) field.select();
  },
};

function receive(message) {
  const update = JSON.parse(message);
  for (const [id, html] of Object.entries(update.regions)) patch(document.getElementById(id), html);
  if (body.dataset.state !== update.state) body.dataset.state = update.state;
  for (const [name, args] of update.commands) commands[name](args);
}

// The buttons that need the browser

function share(action) {
  $("#share-status").textContent = bridge ? "Copying…" : "A link needs the server. Use Save.";
  send("session", action, { base: location.origin + location.pathname });
}

const buttons = {
  open: () => $("#file").click(),
  // JSON is YAML, so a scenario can be saved with no server.
  save() {
    send("session", "save");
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

function connect({ detail: { model, view } }) {
  const doc = view.model.document;
  bridge = model;
  plot = doc.get_model_by_name("plot");
  colourPlot(plot);
  bridge.on("msg:custom", receive);
  doc.on_event("connection_lost", disconnect);

  const start = () => {
    const editorView = Bokeh.index.find_one(doc.get_model_by_name("editor"));
    if (!editorView?._editor) return setTimeout(start, 10);
    const onOpen = (text) => send("session", "open", { text, name: "What you pasted" });
    editor = new Editor(editorView, { onEdit: edited, onOpen, accepts });
    const [own, link] = [drafts.thisTab(), fragment()];
    if (own && !link) resumed = own;
    send("session", "start", { link, own: own?.scenario ?? null, latest: drafts.all()[0]?.scenario ?? null });
  };
  start();
}

function disconnect() {
  bridge = null;
  body.dataset.state = "offline";
  $("#offline").hidden = false;
}

listen(send);
placePopovers();
dragDivider($("#divider"));
addEventListener("playground:connect", connect);
addEventListener("playground:disconnect", disconnect);
addEventListener("hashchange", () => fragment() && send("session", "open_link", { link: location.hash }));
addEventListener("pagehide", () => editor?.flush());
document.addEventListener("click", ({ target }) => buttons[target.closest("[data-button]")?.dataset.button]?.());
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
  event.preventDefault();
  buttons.save();
});
$("#file").addEventListener("change", ({ target }) => {
  openFile(target.files[0]);
  target.value = "";
});
for (const type of ["dragover", "drop"]) {
  const takeFiles = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (type === "drop") openFile(event.dataTransfer.files[0]);
  };
  addEventListener(type, takeFiles, true);
}
