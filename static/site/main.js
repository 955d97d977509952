// Starts Python in a worker, and carries patches between its Bokeh document and the page's, as a websocket would.

import { $ } from "../js/dom.js";
import { documentFromJson, linkDocument, renderDocument } from "../js/panel_compat.js";
import { showPreview } from "./preview.js";
import { scriptsLoaded } from "./scripts_loaded.js";

const { body } = document;
const isEmbedded = body.dataset.page === "embed";
const startup = $("#startup");
const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name: body.dataset.page });

/** @type {ReturnType<typeof linkDocument> | undefined} */
let applyPatch;
let hasFailed = false;

/** @param {string} step */
function showProgress(step, fraction = 0) {
  $("#startup-step").textContent = step;
  $("#startup progress").setAttribute("value", String(fraction));
}

/** @param {string} reason */
function fail(reason) {
  worker.terminate();
  if (hasFailed) return;
  hasFailed = true;
  const hadStarted = body.dataset.state !== "loading";
  if (hadStarted) dispatchEvent(new Event("playground:disconnect"));
  const stopped = `The playground has stopped.${isEmbedded ? "" : " Your text is still here."}`;
  showProgress(hadStarted ? stopped : "The playground could not start.");
  $("#startup-detail").textContent = reason;
  document.getElementById("loading")?.replaceChildren("Not started");
  startup.classList.add("failed");
  startup.hidden = $("#startup .row").hidden = false;
}

/** @type {Record<string, (message: any) => unknown>} The handlers of the worker's messages, by type. */
const handlers = {
  downloaded({ bytes }) {
    const total = Number(startup.dataset.downloadSize);
    const step = bytes < total ? `Loading the playground (${Math.round(total / 1e6)} MB)` : "Starting Python";
    showProgress(step, (0.5 * bytes) / total);
  },
  booted: () => showProgress("Loading the simulator", 0.65),
  failed: ({ reason }) => fail(reason),
  async document({ json }) {
    showProgress("Drawing the page", 0.9);
    await scriptsLoaded;
    const doc = documentFromJson(JSON.parse(json));
    applyPatch = linkDocument(doc, (patch) => worker.postMessage(patch));
    const elements = doc.roots().map((/** @type {{name: string}} */ root) => $(`[data-root="${root.name}"]`));
    await renderDocument(doc, elements);
  },
  patch: ({ patch, buffers }) => applyPatch?.(patch, buffers),
};

/** @type {Promise<unknown>} Messages are handled in order, each after the one before has finished. */
let queue = Promise.resolve();
worker.onmessage = ({ data }) => {
  queue = queue.then(() => hasFailed || handlers[data.type](data)).catch((error) => fail(error.message));
};
worker.onerror = ({ message }) => fail(message ?? "Its Python runtime did not load.");

// If the draft or the link crashes Python at every start, this link opens the example instead.
const exampleLink = /** @type {HTMLAnchorElement | null} */ (document.querySelector("#startup-example"));
exampleLink?.addEventListener("click", (event) => {
  event.preventDefault();
  history.pushState(null, "", exampleLink.href);
  location.reload();
});

const removePreview = isEmbedded ? null : showPreview();
new MutationObserver((_, observer) => {
  observer.disconnect();
  removePreview?.();
  startup.hidden = true;
}).observe(body, { attributeFilter: ["data-state"] });
