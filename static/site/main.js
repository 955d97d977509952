// Starts Python in a worker, and carries patches between its Bokeh document and the page's, as a websocket would.

import { drawDocument, readDocument } from "./documents.js";
import { showPreview } from "./preview.js";

const $ = (selector) => document.querySelector(selector);
const { body } = document;
const panel = $("#startup");

let doc = null;
let patching = false;
let failed = false;

function report(step, fraction = 0) {
  $("#startup-step").textContent = step;
  $("#startup progress").value = fraction;
}

function fail(reason) {
  worker.terminate();
  if (failed) return;
  failed = true;
  const started = body.dataset.state !== "loading";
  if (started) dispatchEvent(new Event("playground:disconnect"));
  report(started ? "The playground has stopped. Your text is kept." : "The playground could not start.");
  $("#startup-detail").textContent = reason;
  $("#loading")?.replaceChildren("Not started");
  panel.classList.add("failed");
  panel.hidden = $("#startup .row").hidden = false;
}

const messages = {
  downloaded({ bytes }) {
    const total = Number(panel.dataset.downloadSize);
    const step = bytes < total ? `Loading the playground (${Math.round(total / 1e6)} MB)` : "Starting Python";
    report(step, (0.5 * bytes) / total);
  },
  booted: () => report("Loading the simulator", 0.65),
  failed: ({ reason }) => fail(reason),
  async drawing({ drawing }) {
    report("Drawing the page", 0.9);
    doc = await readDocument(JSON.parse(drawing));
    doc.on_change((event) => patching || worker.postMessage(JSON.stringify(doc.create_json_patch([event]))));
    const places = doc.roots().map(({ name }) => $(`[data-root="${name}"]`));
    await drawDocument(doc, places);
  },
  patch({ patch, buffers }) {
    patching = true;
    try {
      doc.apply_json_patch(patch, buffers);
    } finally {
      patching = false;
    }
  },
};

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
let handled = Promise.resolve();
worker.onmessage = ({ data }) => {
  handled = handled.then(() => failed || messages[data.type](data)).catch((error) => fail(error.message));
};
worker.onerror = ({ message }) => fail(message ?? "Its Python runtime did not load.");

// A way out, where it is the text in the draft or the link that stops Python each time.
$("#startup-example").onclick = ({ target }) => {
  history.pushState(null, "", target.href);
  location.reload();
  return false;
};

const removePreview = showPreview();
new MutationObserver((_, observer) => {
  observer.disconnect();
  removePreview();
  panel.hidden = true;
}).observe(body, { attributeFilter: ["data-state"] });
