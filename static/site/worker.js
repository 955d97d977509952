// The web worker that runs the page's Python (playground/site/browser_page.py), so that typing never waits for it.

// @ts-expect-error: `retry-playground export` writes this file.
import createPyodideModule from "../../runtime/pyodide.asm.js";
// @ts-expect-error: `retry-playground export` writes this file.
import { loadPyodide } from "../../runtime/pyodide.js";
import { interceptDownloads, onFatalError } from "./pyodide_compat.js";
import { compile } from "./re2.js";
import { filesOf } from "./tar.js";

const RUNTIME = new URL("../../runtime/", import.meta.url).href;

/** @type {(type: string, fields?: object) => void} Send a message to main.js. */
const post = (type, fields) => postMessage({ type, ...fields });

/**
 * Report a fatal error. Of a Python traceback, only the last line is shown.
 * @param {unknown} error
 */
function fail(error) {
  const text = error instanceof Error ? error.message : String(error);
  post("failed", { reason: text.trim().split("\n").at(-1) });
}

/**
 * Unpack the Python packages into Python's working directory.
 * @param {import("./pyodide_compat.js").Pyodide} pyodide
 * @param {ArrayBuffer} archive
 */
function install({ FS }, archive) {
  for (const [name, content] of filesOf(new Uint8Array(archive))) {
    const path = `${FS.cwd()}/${name}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, content, { canOwn: true });
  }
}

async function start() {
  interceptDownloads((bytes) => post("downloaded", { bytes }), fail);
  const env = { PANEL_CDN_ROOT: new URL("../vendor/", RUNTIME).href };
  const [pyodide, packages] = await Promise.all([
    loadPyodide({ indexURL: RUNTIME, createPyodideModule, env }),
    fetch(`${RUNTIME}packages.tar`).then((response) => response.arrayBuffer()),
  ]);
  Object.assign(globalThis, { pyodide }); // for the browser's console, and for tests
  onFatalError(pyodide, fail);
  post("booted");
  install(pyodide, packages);
  pyodide.registerJsModule("browser_re2", { compile });
  /** @type {(patch: object, buffers: unknown) => void} */
  const sendPatch = (patch, buffers) => post("patch", { patch, buffers });
  const page = pyodide.pyimport("browser_page");
  const [json, applyPatch] = page.open_page(self.name, sendPatch);
  addEventListener("message", ({ data }) => {
    try {
      applyPatch(data);
    } catch (error) {
      console.error(error); // as on a server, one failed action does not end the session
    }
  });
  post("document", { json });
  page.warm_up();
}

addEventListener("unhandledrejection", ({ reason }) => fail(reason));
start();
