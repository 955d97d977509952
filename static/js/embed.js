// The browser side of the page for an iframe (playground/app/embed.py).
// It is a guest on another page: it stores nothing, and takes the focus only from one of its own elements.

import { listenForActions } from "./actions.js";
import { hideToast, positionPopovers, toast } from "./controls.js";
import { $, closest } from "./dom.js";
import { morph } from "./morph.js";
import { documentOf } from "./panel_compat.js";
import { colourPlot } from "./theme.js";

/** @type {import("./panel_compat.js").BokehModel | null} Null until Python connects, and after it has disconnected. */
let bridge = null;
let sent = 0;

/** @type {import("./actions.js").Send} */
function send(view, action, args = {}) {
  flushFields();
  bridge?.send_msg(JSON.stringify({ view, action, args, number: ++sent }));
}

/** @type {Record<string, ((args: any) => unknown) | undefined>} The commands that mean something here. */
const commands = {
  focus: ({ id }) => document.hasFocus() && document.getElementById(id)?.focus({ preventScroll: true }),
  toast: ({ text, error }) => error && toast(text, { error }),
};

/** @param {string} message */
function receive(message) {
  /** @type {import("./page.js").Update} */
  const update = JSON.parse(message);
  for (const [id, html] of Object.entries(update.regions)) morph($(`#${id}`), html);
  document.body.dataset.state = update.state;
  for (const [name, args] of update.commands) commands[name]?.(args);
}

const start = () => send("bar", "start", { link: location.hash });

/** @param {Event} event is sent by the Bridge component once it is rendered */
function connect(event) {
  const { model, view } = /** @type {CustomEvent} */ (event).detail;
  const doc = documentOf(view);
  bridge = model;
  colourPlot(doc.get_model_by_name("plot"));
  bridge.on("msg:custom", receive);
  doc.on_event("connection_lost", disconnect);
  start();
}

function disconnect() {
  bridge = null;
  document.body.dataset.state = "offline";
  $("#offline").hidden = false;
}

const flushFields = listenForActions(send);
positionPopovers();
addEventListener("playground:connect", connect);
addEventListener("playground:disconnect", disconnect);
addEventListener("hashchange", start);
document.addEventListener("click", (event) => {
  if (closest(event, "[data-button=reload]")) location.reload();
  if (closest(event, "[data-button=dismiss]")) hideToast();
});
