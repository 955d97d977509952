// Runs the page's Python (playground/site/browser_page.py), off the thread on which the visitor types.

import createPyodideModule from "../../runtime/pyodide.asm.js";
import { loadPyodide } from "../../runtime/pyodide.js";

const RUNTIME = new URL("../../runtime/", import.meta.url).href;

const tell = (type, fields) => postMessage({ type, ...fields });

/** The last line of a Python error is the one that names it. */
const fail = (error) => tell("failed", { reason: String(error?.message ?? error).trim().split("\n").at(-1) });

// Pyodide fetches its own files, tells nothing of its progress, and waits for ever if one is missing.
const plainFetch = fetch;
let bytes = 0;
self.fetch = async (url) => {
  const name = String(url).split("/").at(-1);
  const isPacked = /\.(wasm|tar)$/.test(name);
  try {
    const response = await plainFetch(isPacked ? `${url}.packed` : url);
    if (!response.ok) throw new Error(`the host answered ${response.status}`);
    const counter = new TransformStream({
      transform(chunk, next) {
        tell("downloaded", { bytes: (bytes += chunk.length) });
        next.enqueue(chunk);
      },
    });
    const counted = response.body.pipeThrough(counter);
    const unpacked = isPacked ? counted.pipeThrough(new DecompressionStream("gzip")) : counted;
    const headers = name.endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {};
    return new Response(await new Response(unpacked).arrayBuffer(), { headers });
  } catch (error) {
    fail(`${name} could not be loaded: ${error.message}.`);
    throw error;
  }
};

/** Into Python's working folder. Pyodide's own `unpackArchive` takes most of a second for this. */
function untar(archive, FS) {
  const decoder = new TextDecoder();
  for (let at = 0; archive[at]; ) {
    const field = (start, length) => decoder.decode(archive.subarray(at + start, at + start + length)).split("\0")[0];
    const path = `${FS.cwd()}/${field(345, 155)}/${field(0, 100)}`;
    const size = parseInt(field(124, 12), 8);
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, archive.subarray(at + 512, at + 512 + size), { canOwn: true });
    at += 512 + Math.ceil(size / 512) * 512;
  }
}

async function start() {
  const [pyodide, packages] = await Promise.all([
    loadPyodide({ indexURL: RUNTIME, createPyodideModule, env: { PANEL_CDN_ROOT: new URL("../vendor/", RUNTIME).href } }),
    fetch(`${RUNTIME}packages.tar`).then((response) => response.arrayBuffer()),
  ]);
  self.pyodide = pyodide; // for the browser's console, and for tests
  pyodide._api.on_fatal = fail;
  tell("booted");
  untar(new Uint8Array(packages), pyodide.FS);
  const send = (patch, buffers) => tell("patch", { patch, buffers });
  const page = pyodide.pyimport("browser_page");
  const [drawing, receive] = page.open_page(send);
  onmessage = ({ data }) => {
    try {
      receive(data);
    } catch (error) {
      console.error(error); // as on a server, one action that fails does not end the visit
    }
  };
  tell("drawing", { drawing });
  page.warm_up();
}

addEventListener("unhandledrejection", ({ reason }) => fail(reason));
start();
